#include "store/store.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Starts every name in the folder, so that whatever else is there is never touched. */
static const char MARK[] = "unfold-";

static const char *const PREFIXES[] = {[PIECE_TRIAL] = "trial-",
                                       [PIECE_PROBLEM] = "problem-",
                                       [PIECE_RUN] = "run-",
                                       [PIECE_CHECKPOINT] = "checkpoint-"};

enum { LONGEST_PATH = PATH_MAX - 2 * NAME_MAX };

/* A link is followed, so that the study is replaced and not the link. */
uf_status store_locate(Store *store, const char *path, uf_error *error) {
    struct stat status;
    Path target;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode) && realpath(path, target.text))
        path = target.text;
    if (!*path || strlen(path) > LONGEST_PATH)
        return BAD_INPUT(error, "the study's path is %s", *path ? "too long" : "empty");
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return BAD_INPUT(error, "%s is not a regular file, so it cannot be a study", path);
    snprintf(store->file.text, PATH_MAX, "%.*s", LONGEST_PATH, path);
    snprintf(store->folder.text, PATH_MAX, "%.*s.parts/", LONGEST_PATH, path);
    return UF_OK;
}

static Path join(const Store *store, const char *prefix, const char *name) {
    Path path;
    snprintf(path.text, PATH_MAX, "%.*s%s%.16s%.*s", LONGEST_PATH + 8, store->folder.text, MARK, prefix,
             NAME_MAX, name);
    return path;
}

Path store_path(const Store *store, const char *name) {
    return join(store, "", name);
}

Path store_piece(const Store *store, PieceKind kind, const char *id) {
    return join(store, PREFIXES[kind], id);
}

const char *store_piece_id(PieceKind kind, const char *name) {
    size_t length = strlen(PREFIXES[kind]);
    return strncmp(name, PREFIXES[kind], length) == 0 && !strchr(name, '.') ? name + length : NULL;
}

bool path_exists(const Path *path) {
    return access(path->text, F_OK) == 0;
}

uf_status store_visit(const Store *store, Visitor *visit, void *context, uf_error *error) {
    DIR *folder = opendir(store->folder.text);
    if (!folder)
        return errno == ENOENT || errno == ENOTDIR
                   ? UF_OK
                   : FAILED(error, "cannot read %s: %s", store->folder.text, strerror(errno));
    uf_status status = UF_OK;
    for (const struct dirent *entry = NULL; !status && (entry = readdir(folder));)
        if (strncmp(entry->d_name, MARK, strlen(MARK)) == 0)
            status = visit(store, entry->d_name + strlen(MARK), context);
    closedir(folder);
    return status;
}
