# Do coupling and support selection beat plain LISTA? Under `fast` LISTA starts coupled and matches LISTA-CP,
# so the fair comparison is from the ISTA start, at an equal budget.
snr_db: [30, inf]
grid:
  - method: [lista, lista-cp, lista-ss, lista-cpss]
    recipe: end-to-end
    steps: 2000
    loss: all-layers
  - method: [lista, lista-cp, lista-ss, lista-cpss]
    recipe: fast
    loss: all-layers
  - method: [ista, oracle]
    lambda: 0.1
