# Millions of weights on 1,000 samples: end-to-end training learns the samples, and `fast` the problem.
# The end-to-end trial takes some minutes.
snr_db: 30
train_samples: 1000
method: lista-cpss
p_step: 1
p_max: 5
grid:
  - recipe: end-to-end
    steps: 2500
    batch: 1000
  - recipe: fast
