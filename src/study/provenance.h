/* What a reader needs to repeat a run: the attributes of /runs/<n>. */
#ifndef STUDY_PROVENANCE_H
#define STUDY_PROVENANCE_H

#include "base/record.h"

extern const char unfold_version[], unfold_commit[];

void provenance_record(Record *record, const char *job_text, char *const *command, const char *kernels,
                       int ranks);

/* The time now, in UTC. */
void provenance_stamp(Record *record, const char *name);

#endif
