# The paper's experiment on 20 generated registers, to show which of its findings are firm.
name: robustness
datasets:
  generated:
    rows: 17613
    noise: [1, 0.5, 2, 4]  # times the usual errors; the first also gets Figures 7 and 8
    seed: [0, 1, 2, 3, 4]
methods: [components, star, robust]
scores_only: true
labels: {generated: Generated}
