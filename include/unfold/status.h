/* How every libunfold call reports failure. */
#ifndef UNFOLD_STATUS_H
#define UNFOLD_STATUS_H

#ifdef __cplusplus
#define UF_API extern "C" __attribute__((visibility("default")))
#else
#define UF_API __attribute__((visibility("default")))
#endif

/* The values are also the exit statuses of the unfold program. */
typedef enum uf_status {
    UF_OK = 0,
    UF_FAILED = 1,    /* the machine let us down: memory, disk */
    UF_BAD_INPUT = 2, /* the caller can mend it */
    UF_STOPPED = 75,  /* stopped early, and can be continued */
} uf_status;

/* Filled by a call that does not return UF_OK: one sentence with the place and the cause. */
typedef struct uf_error {
    char message[1024];
} uf_error;

#endif
