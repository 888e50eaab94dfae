slots:
  per:awards: {question: "What prize did {name} win?", many: true}
