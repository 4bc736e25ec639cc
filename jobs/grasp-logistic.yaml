# GraSP against l1-penalised logistic regression, on synthetic samples whose true features are known.
method: [grasp, l1-logistic]
features: 1000
informative: 10
samples: [50, 100, 200, 400, 800]
correlation: [0, 0.3, 0.5, 0.7]
sparsity: [5, 10, 20]
ridge: [0.001, 0.01, 0.1]
seed: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
