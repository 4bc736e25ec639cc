#include "train/feed.h"

Feed feed_new(Arena *arena, const Problem *problem, const Settings *settings, Group group) {
    int set_size = MAX(settings->train_samples, 0);
    int batch = settings_batch(settings);
    Slice slice = group_slice(group, group.rank, batch, 1);
    return (Feed){.sampler = sampler_new(arena, problem),
                  .batch = batch,
                  .set_size = set_size,
                  .slice = slice,
                  .samples = samples_new(arena, &problem->sensing, (int)slice.count),
                  .step = -1,
                  .epoch = -1,
                  .order = ARENA_NEW(arena, int, set_size)};
}

/* A fixed set is gone through in a new order each epoch; a batch may straddle two. */
static void draw_from_set(Feed *feed, int64_t position) {
    for (int done = 0; done < feed->samples.y.rows;) {
        int64_t epoch = (position + done) / feed->set_size;
        int first = (int)((position + done) % feed->set_size);
        int count = MIN(feed->samples.y.rows - done, feed->set_size - first);
        if (epoch != feed->epoch)
            random_permutation((Draw){feed->sampler.problem->settings.seed, PURPOSE_SHUFFLE, epoch, 0},
                               feed->set_size, feed->order);
        feed->epoch = epoch;
        feed->sampler.epoch = (uint32_t)epoch;
        sampler_draw(&feed->sampler, PURPOSE_TRAIN, first, feed->order,
                     samples_slice(feed->samples, done, count));
        done += count;
    }
}

Samples feed_batch(Feed *feed, int64_t step) {
    if (feed->batch == feed->set_size && !sampler_renews_noise(&feed->sampler)) /* every step is alike */
        step = 0;
    int64_t position = step * feed->batch + (int64_t)feed->slice.first;
    if (step != feed->step && feed->set_size)
        draw_from_set(feed, position);
    else if (step != feed->step)
        sampler_draw(&feed->sampler, PURPOSE_TRAIN, position, NULL, feed->samples);
    feed->step = step;
    return feed->samples;
}
