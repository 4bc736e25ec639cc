#include "cli/estimate.h"

#include "base/text.h"
#include "io/arrays/writer.h"
#include "model/model.h"
#include "study/stop.h"

/* Of measurements and estimates together, that a rank takes at a time. */
enum { SHARE_VALUES = 1 << 20 };

typedef struct Stream {
    Arena arena;
    Group world;
    uf_model *model;
    size_t m, n, total;
    size_t share; /* samples a rank takes in a round: whole tiles, so that ranks do not change the result */
    float *y, *x; /* a share; on rank 0, one for each rank */

    /* On rank 0. */
    ApplyFiles *files;
    ArrayAxis input_axis, truth_axis;
    ArrayWriter writer;
    float *truth;
    double squared_error, energy;
} Stream;

static uf_status open_files(Stream *stream, uf_error *error) {
    const Array *input = &stream->files->input, *truth = &stream->files->truth;
    ArrayAxis stated = stream->files->samples_in;
    uf_status status =
        array_settle_axis(input, stream->m, stated, SAMPLES_IN_OPTION_ADVICE, &stream->input_axis, error);
    if (status ||
        (truth->name && (status = array_settle_axis(truth, stream->n, stated, SAMPLES_IN_OPTION_ADVICE,
                                                    &stream->truth_axis, error))))
        return status;
    stream->total = array_count(input, stream->input_axis);
    if (truth->name && array_count(truth, stream->truth_axis) != stream->total)
        return BAD_INPUT(error, "%s has %zu samples, but %s has %zu", truth->name,
                         array_count(truth, stream->truth_axis), input->name, stream->total);
    ArrayShape shape = {stream->total, stream->n, stream->input_axis, input->flat && stream->total == 1};
    return stream->files->output
               ? array_writer_begin(&stream->writer, stream->files->output, "x", shape, error)
               : UF_OK;
}

static uf_status allocate(Stream *stream, uf_error *error) {
    Group world = stream->world;
    size_t tiles = MAX(SHARE_VALUES / (stream->m + stream->n) / TILE_ROWS, 1);
    stream->share = MIN(tiles * TILE_ROWS, group_slice(world, 0, stream->total, TILE_ROWS).count);
    size_t room = stream->share * (world.rank == 0 ? world.size : 1);
    stream->y = ARENA_NEW(&stream->arena, float, (room * stream->m));
    stream->x = ARENA_NEW(&stream->arena, float, (room * stream->n));
    if (stream->files->truth.name)
        stream->truth = ARENA_NEW(&stream->arena, float, (room * stream->n));
    return group_agree_on_memory(world, &stream->arena, error);
}

/* Collective: from the measurements of `count` samples on rank 0 to their estimates there. */
static uf_status compute(Stream *stream, size_t first, size_t count, uf_error *error) {
    Group world = stream->world;
    size_t before = MIN(count, world.rank * stream->share);
    int y_count = (int)(stream->share * stream->m), x_count = (int)(stream->share * stream->n);
    if (world.size > 1)
        MPI_Scatter(stream->y, y_count, MPI_FLOAT, world.rank ? stream->y : MPI_IN_PLACE, y_count, MPI_FLOAT,
                    0, world.comm);
    uf_status status = model_apply(stream->model, first + before, MIN(count - before, stream->share),
                                   stream->y, stream->x, error);
    if (world.size > 1)
        MPI_Gather(world.rank ? stream->x : MPI_IN_PLACE, x_count, MPI_FLOAT, stream->x, x_count, MPI_FLOAT,
                   0, world.comm);
    return group_agree(world, status, error);
}

static uf_status fetch(Stream *stream, size_t first, size_t count, uf_error *error) {
    ApplyFiles *files = stream->files;
    if (stop_requested())
        return FAILED(error, "interrupted; nothing was written");
    uf_status status = array_read(&files->input, stream->input_axis, first, count, stream->y, error);
    return status || !stream->truth
               ? status
               : array_read(&files->truth, stream->truth_axis, first, count, stream->truth, error);
}

static uf_status deliver(Stream *stream, size_t first, size_t count, uf_error *error) {
    for (size_t i = 0; stream->truth && i < count * stream->n; i++) {
        double truth = stream->truth[i], difference = stream->x[i] - truth;
        stream->squared_error += difference * difference;
        stream->energy += truth * truth;
    }
    return stream->files->output ? array_writer_write(&stream->writer, first, count, stream->x, error)
                                 : UF_OK;
}

static uf_status run_rounds(Stream *stream, uf_error *error) {
    bool leads = stream->world.rank == 0;
    size_t round = stream->share * stream->world.size;
    uf_status status = UF_OK;
    for (size_t first = 0; first < stream->total; first += round) {
        size_t count = MIN(round, stream->total - first);
        if (leads && !status)
            status = fetch(stream, first, count, error);
        if ((status = group_agree(stream->world, status, error)) ||
            (status = compute(stream, first, count, error)))
            return status;
        if (leads)
            status = deliver(stream, first, count, error);
    }
    return status;
}

static uf_status conclude(Stream *stream, uf_error *error) {
    const ApplyFiles *files = stream->files;
    if (stream->truth && stream->energy == 0)
        return BAD_INPUT(error, "%s is all zeros, so there is no NMSE", files->truth.name);
    uf_status status = files->output ? array_writer_finish(&stream->writer, error) : UF_OK;
    if (status)
        return status;
    printf("trial %s (%s): %zu estimate%s%s%s\n", stream->model->trial.text,
           stream->model->network.method->name, stream->total, plural((long)stream->total),
           files->output ? " in " : "", files->output ? files->output : "");
    if (stream->truth)
        printf("NMSE: %.3f dB\n", decibels(stream->squared_error / stream->energy));
    return UF_OK;
}

static uf_status run_stream(Stream *stream, uf_error *error) {
    bool leads = stream->world.rank == 0;
    stream->m = stream->model->sensing.m;
    stream->n = stream->model->sensing.n;
    stop_on_signals();
    uf_status status = group_agree(stream->world, leads ? open_files(stream, error) : UF_OK, error);
    group_broadcast(stream->world, &stream->total, sizeof stream->total);
    if (!status && !(status = allocate(stream, error)) && !(status = run_rounds(stream, error)) && leads)
        status = conclude(stream, error);
    group_max_patiently(stream->world, status); /* writing text takes a while */
    return group_agree(stream->world, status, error);
}

uf_status estimate_signals(const Choice *choice, ApplyFiles *files, Group world, uf_error *error) {
    Stream stream = {.world = world, .files = files};
    uf_status status = group_agree(world, model_read(choice, &stream.model, error), error);
    if (!status)
        status = run_stream(&stream, error);
    array_writer_discard(&stream.writer);
    arena_free(&stream.arena);
    uf_model_free(stream.model);
    return status;
}
