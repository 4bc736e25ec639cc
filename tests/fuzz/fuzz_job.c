/* Feeds any text to the job parser; its last line is also an override. See docs/file-formats.md. */
#include "job/job.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (memchr(data, '/', size) || memchr(data, '\\', size))
        return 0; /* keeps the files that a job names within the current folder */
    char *text = strndup((const char *)data, size), *override = strrchr(text, '\n');
    if (override)
        *override++ = '\0';
    Job job;
    uf_error error = {""};
    uf_status status = job_parse(&job, "job", text, &override, override && *override, &error);
    if (status ? !*error.message : job.count < 1)
        abort();
    job_free(&job);
    free(text);
    return 0;
}
