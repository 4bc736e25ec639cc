/* OpenBLAS's own functions, which a site's other BLAS lacks: they are looked up when the program starts. */
#ifndef BASE_BLAS_H
#define BASE_BLAS_H

/* Ranks are the parallelism; threads on top of them would fight for the cores and change the rounding. */
void blas_use_one_thread(void);

const char *blas_description(void);

#endif
