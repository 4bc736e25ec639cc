#include "study/messages.h"

#include "settings/keys.h"

#include <stdlib.h>

/* A message is the struct, the ranks, and the text of each setting that is a pointer in the struct. */
static void pack(const Assignment *assignment, FILE *stream) {
    fwrite(assignment, sizeof *assignment, 1, stream);
    fwrite(assignment->ranks, sizeof(int), assignment->rank_count, stream);
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key_holds_text(key) && key_is_set(key, &assignment->trial.settings))
            fprintf(stream, "%s%c", key_get(key, &assignment->trial.settings).text, '\0');
}

/* Ranks that cannot even pass a message cannot agree on a failure either. */
static _Noreturn void give_up(void) {
    fputs("unfold: out of memory\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, UF_FAILED);
    abort();
}

void assignment_send(const Assignment *assignment) {
    char *message = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&message, &size);
    if (stream)
        pack(assignment, stream);
    if (!stream || fclose(stream) != 0)
        give_up();
    for (int i = 0; i < assignment->rank_count; i++)
        if (assignment->ranks[i] != 0)
            MPI_Send(message, (int)size, MPI_BYTE, assignment->ranks[i], TAG_ASSIGNMENT, MPI_COMM_WORLD);
    free(message);
}

Assignment assignment_receive(const MPI_Status *announced, Arena *arena) {
    int size = 0;
    MPI_Get_count(announced, MPI_BYTE, &size);
    Assignment *assignment = arena_alloc(arena, size, 1);
    if (!assignment)
        give_up();
    MPI_Recv(assignment, size, MPI_BYTE, 0, TAG_ASSIGNMENT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    assignment->ranks = (int *)(assignment + 1);
    const char *text = (const char *)(assignment->ranks + assignment->rank_count);
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key_holds_text(key) && key_is_set(key, &assignment->trial.settings)) {
            key_put(key, &assignment->trial.settings, (Value){.text = text});
            text += strlen(text) + 1;
        }
    return *assignment;
}

/* Twice, because a probe that finds nothing is what makes Open MPI look at the network. */
bool message_arrived(int source, int tag, MPI_Status *announced) {
    int arrived = 0;
    for (int attempt = 0; attempt < 2 && !arrived; attempt++)
        MPI_Iprobe(source, tag, MPI_COMM_WORLD, &arrived, announced);
    return arrived;
}
