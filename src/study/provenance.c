#include "study/provenance.h"

#include "base/blas.h"
#include "build_info.h"

#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const char unfold_version[] = UNFOLD_VERSION, unfold_commit[] = UNFOLD_COMMIT;

/* Quoted so that a shell reads the same word back. */
static void print_word(FILE *stream, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./=:,+";
    const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";
    fputs(quote, stream);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    fputs(quote, stream);
}

static void record_command(Record *record, char *const *command) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    for (char *const *word = command; stream && *word; word++) {
        fputs(word == command ? "" : " ", stream);
        print_word(stream, *word);
    }
    record_text(record, "@command", stream && fclose(stream) == 0 ? text : "");
    free(text);
}

void provenance_record(Record *record, const char *job_text, char *const *command, const char *kernels,
                       int ranks) {
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    unsigned major = 0, minor = 0, release = 0;
    record_text(record, "@job", job_text);
    record_command(record, command);
    record_text(record, "@version", unfold_version);
    record_text(record, "@commit", unfold_commit);
    record_text(record, "@kernels", kernels);
    record_integer(record, "@ranks", ranks);
    MPI_Get_library_version(text, &length);
    text[strcspn(text, ",\n")] = '\0';
    record_text(record, "@mpi", text);
    H5get_libversion(&major, &minor, &release);
    snprintf(text, sizeof text, "%u.%u.%u", major, minor, release);
    record_text(record, "@hdf5", text);
    record_text(record, "@blas", blas_description());
    record_text(record, "@compiler", __VERSION__);
    provenance_stamp(record, "@started");
}

void provenance_stamp(Record *record, const char *name) {
    char text[32];
    struct tm utc;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &utc));
    record_text(record, name, text);
}
