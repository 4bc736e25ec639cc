# The accuracy table: the four networks under default training, five seeds each.
snr_db: [inf, 40, 30]
seed: [1, 2, 3, 4, 5]
method: [lista, lista-cp, lista-ss, lista-cpss]
p_step: [1.2, 2]
keep_weights: none
