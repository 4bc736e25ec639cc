/* Runs a job's trials that the study at a path does not have yet, and publishes the file. */
#ifndef STUDY_STUDY_H
#define STUDY_STUDY_H

#include "job/job.h"
#include "store/store.h"

typedef struct StudyRequest {
    const Store *store;
    char *const *command; /* for the record */
    double time_limit;    /* seconds from now; may be infinite */
} StudyRequest;

/* Collective over all ranks, which get the same status. Only rank 0 needs the job, and gets the message.
 * UF_FAILED with `published` set means that the file is there, but some of its trials failed. */
uf_status study_run(const StudyRequest *request, const Job *job, bool *published, uf_error *error);

#endif
