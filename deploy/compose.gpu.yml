# Gives classification a GPU:
#   docker compose -f docker-compose.yml -f deploy/compose.gpu.yml up --detach --build --scale annotation=8

services:
  classification:
    build:
      target: cuda
    environment:
      SLOTFILL_DEVICE: cuda # say so if the GPU is missing, rather than run slowly
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
