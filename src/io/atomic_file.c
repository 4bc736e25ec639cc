#include "io/atomic_file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* mkstemp would give the finished file the mode 0600 instead of what the umask says. */
static int create_temporary(AtomicFile *file) {
    for (int attempt = 0;; attempt++) {
        if (snprintf(file->temporary, PATH_MAX, "%s.%d-%d.tmp", file->path, (int)getpid(), attempt) >=
            PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

uf_status atomic_file_begin(AtomicFile *file, const char *path, uf_error *error) {
    file->temporary[0] = '\0';
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return BAD_INPUT(error, "cannot write %s: it exists and is not a regular file", path);
    snprintf(file->path, PATH_MAX, "%s", path);
    int descriptor = create_temporary(file);
    if (descriptor < 0) {
        file->temporary[0] = '\0';
        return BAD_INPUT(error, "cannot write %s: %s", path, strerror(errno));
    }
    close(descriptor);
    return UF_OK;
}

static bool sync_path(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool synced = fsync(descriptor) == 0;
    close(descriptor);
    return synced;
}

/* Keeps a private file private when it is replaced. */
static bool inherit_mode(const AtomicFile *file) {
    struct stat old;
    return stat(file->path, &old) != 0 || chmod(file->temporary, old.st_mode & 0777) == 0;
}

uf_status atomic_file_publish(AtomicFile *file, uf_error *error) {
    if (!sync_path(file->temporary) || !inherit_mode(file) || rename(file->temporary, file->path) != 0) {
        uf_status status = FAILED(error, "cannot write %s: %s", file->path, strerror(errno));
        atomic_file_discard(file);
        return status;
    }
    sync_path(
        dirname(file->temporary)); /* some file systems cannot sync a folder; the file is whole anyway */
    file->temporary[0] = '\0';
    return UF_OK;
}

void atomic_file_discard(AtomicFile *file) {
    if (file->temporary[0])
        unlink(file->temporary);
    file->temporary[0] = '\0';
}
