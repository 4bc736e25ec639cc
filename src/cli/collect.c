#include "cli/cli.h"
#include "cli/ranking.h"
#include "store/assemble.h"
#include "store/lock.h"
#include "study/progress.h"
#include "study/stop.h"

static uf_status collect(const Arguments *arguments, uf_error *error) {
    Store store;
    Lock lock;
    uf_status status = store_locate(&store, arguments->operands[0], error);
    if (!status && path_exists(&store.folder) && !(status = lock_acquire(&lock, &store, tell_user, error))) {
        status = store_assemble(&lock, tell_user, stop_requested, error);
        if (!status && !path_exists(&store.file))
            status = FAILED(error, "%s has no finished trial yet, so there is nothing to collect",
                            store.file.text);
        lock_release(&lock);
    }
    return status ? status : ranking_show(&store, false, error);
}

const Command collect_command = {
    "collect", "STUDY.h5", "Write the file of a stopped study from what it has finished.", .run = collect};
