slots:
  per:awards: {many: true}
