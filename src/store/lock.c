#include "store/lock.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char LOCK_NAME[] = "lock";
static const double SILENCE_SECONDS = 10, LOOK_SECONDS = 0.25;

/* "HOST PID\nBEAT\n", padded with spaces */
typedef struct Claim {
    char text[160];
} Claim;

/* Opens the file anew, which is what makes NFS show another machine's writes. */
static Claim read_claim(const Lock *lock) {
    Claim claim = {""};
    FILE *file = fopen(store_path(lock->store, LOCK_NAME).text, "rb");
    if (file) {
        claim.text[fread(claim.text, 1, sizeof claim.text - 1, file)] = '\0';
        fclose(file);
    }
    return claim;
}

static bool write_claim(const Lock *lock, long beat) {
    Claim claim;
    int length = snprintf(claim.text, sizeof claim.text, "%s\n%ld", lock->owner, beat);
    memset(claim.text + length, ' ', sizeof claim.text - length);
    return pwrite(lock->descriptor, claim.text, sizeof claim.text, 0) == sizeof claim.text;
}

/* Whether the claim and this owner agree up to the first separator: on the host, or on the process too. */
static bool matches(const Lock *lock, Claim claim, const char *separators) {
    size_t length = strcspn(lock->owner, separators);
    return strcspn(claim.text, separators) == length && strncmp(claim.text, lock->owner, length) == 0;
}

bool lock_is_held(const Lock *lock) {
    return !lock->lost && matches(lock, read_claim(lock), "\n");
}

static void *beat(void *context) {
    Lock *lock = context;
    for (long count = 1; !lock->lost; count++) {
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec++;
        if (sem_timedwait(&lock->released, &next) == 0)
            break;
        Claim claim = read_claim(lock);
        if (*claim.text && !matches(lock, claim, "\n"))
            lock->lost = true;
        else if (write_claim(lock, count))
            fdatasync(lock->descriptor);
    }
    return NULL;
}

static uf_status refuse(const Lock *lock, uf_error *error) {
    Claim claim = read_claim(lock);
    return BAD_INPUT(error, "%s is in use by another run (host and process: %.*s)", lock->store->file.text,
                     (int)strcspn(claim.text, "\n"), claim.text);
}

static bool stays_silent(const Lock *lock, Claim claim, Notify *notify) {
    notify("the study is locked by a run on another machine; listening for its heartbeat");
    for (double end = clock_seconds() + SILENCE_SECONDS; clock_seconds() < end;) {
        clock_sleep(LOOK_SECONDS);
        if (strcmp(read_claim(lock).text, claim.text) != 0)
            return false;
    }
    return true;
}

/* Opens the lock file and tries the kernel's lock. Returns 0, or why that was not had. */
static int open_and_lock(Lock *lock, bool *created) {
    Path path = store_path(lock->store, LOCK_NAME);
    for (int attempt = 0; attempt < 100; attempt++) {
        if (mkdir(lock->store->folder.text, 0777) != 0 && errno != EEXIST)
            return errno;
        *created = (lock->descriptor = open(path.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) >= 0;
        if (!*created && errno == EEXIST)
            lock->descriptor = open(path.text, O_RDWR | O_CLOEXEC);
        if (lock->descriptor < 0 && errno != ENOENT)
            return errno;
        int problem = flock(lock->descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
        struct stat opened;
        if (fstat(lock->descriptor, &opened) == 0 && opened.st_nlink > 0)
            return problem;
        close(lock->descriptor); /* a finishing run removed it just now */
        lock->descriptor = -1;
    }
    return ENOTDIR; /* the folder is a link to nowhere */
}

static uf_status claim_lock(Lock *lock, Notify *notify, uf_error *error) {
    bool created = false;
    int problem = open_and_lock(lock, &created);
    if (problem == ENOTDIR && lock->descriptor < 0)
        return BAD_INPUT(error, "cannot make the folder %s: a file is in the way, and was left alone",
                         lock->store->folder.text);
    if (lock->descriptor < 0)
        return BAD_INPUT(error, "cannot write %s: %s", lock->store->file.text, strerror(problem));
    if (problem == EWOULDBLOCK)
        return refuse(lock, error);
    if (!created && !*read_claim(lock).text) /* its creator may be about to write */
        clock_sleep(LOOK_SECONDS);
    Claim old = read_claim(lock);
    bool contested = !created && *old.text && (problem || !matches(lock, old, " "));
    if (contested && !stays_silent(lock, old, notify))
        return refuse(lock, error);
    if (!write_claim(lock, 0) || fdatasync(lock->descriptor) != 0) {
        uf_status status = FAILED(error, "cannot write %s: %s", lock->store->file.text, strerror(errno));
        unlink(store_path(lock->store, LOCK_NAME).text);
        rmdir(lock->store->folder.text);
        return status;
    }
    if (contested) /* of two runs that take over at once, the later one wins */
        clock_sleep(4 * LOOK_SECONDS);
    return lock_is_held(lock) ? UF_OK : refuse(lock, error);
}

/* Publishing renames a file into the study's own folder, and respects a study that is write-protected. */
static uf_status check_publishable(const Store *store, uf_error *error) {
    Path parent = store->file;
    if (access(dirname(parent.text), W_OK) != 0 ||
        (path_exists(&store->file) && access(store->file.text, W_OK) != 0))
        return BAD_INPUT(error, "cannot write %s: %s", store->file.text, strerror(errno));
    return UF_OK;
}

static uf_status remove_half_written(const Store *store, const char *name, void *context) {
    (void)context;
    const char *extension = strrchr(name, '.');
    if (extension && strcmp(extension, ".tmp") == 0)
        unlink(store_path(store, name).text);
    return UF_OK;
}

uf_status lock_acquire(Lock *lock, const Store *store, Notify *notify, uf_error *error) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    *lock = (Lock){.store = store, .descriptor = -1};
    snprintf(lock->owner, sizeof lock->owner, "%s %d", host, (int)getpid());
    uf_status status = check_publishable(store, error);
    if (!status && !(status = claim_lock(lock, notify, error)))
        status = store_visit(store, remove_half_written, NULL, error);
    if (!status &&
        (sem_init(&lock->released, 0, 0) != 0 || pthread_create(&lock->heart, NULL, beat, lock) != 0))
        status = FAILED(error, "cannot start a thread");
    if (status && lock->descriptor >= 0)
        close(lock->descriptor);
    return status;
}

void lock_release(Lock *lock) {
    sem_post(&lock->released);
    pthread_join(lock->heart, NULL);
    sem_destroy(&lock->released);
    if (lock_is_held(lock))
        unlink(store_path(lock->store, LOCK_NAME).text);
    close(lock->descriptor); /* NFS keeps the name of an open file, and so the folder */
    rmdir(lock->store->folder.text);
}
