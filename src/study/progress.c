#include "study/progress.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/text.h"

enum { LINES_FOR_ALL = 200 }; /* a larger study gets a line a second at most */
static const double QUIET_SECONDS = 30;

void tell_user(const char *message) {
    fprintf(stderr, "unfold: %s\n", message);
}

Meter meter_start(int done, int total, double cost_left, int ranks) {
    double now = clock_seconds();
    return (Meter){.done = done,
                   .total = total,
                   .ranks = ranks,
                   .cost_left = cost_left,
                   .started = now,
                   .last_line = now};
}

static void print_line(Meter *meter, const char *news) {
    double elapsed = (meter->last_line = clock_seconds()) - meter->started;
    uf_error estimate = {""};
    if (meter->cost_done > 0 && meter->done < meter->total) {
        double in_progress = meter->ranks * elapsed - meter->rank_seconds;
        double needed = meter->cost_left * meter->rank_seconds / meter->cost_done;
        double left = fmax(needed - in_progress, needed / 4) / MIN(meter->ranks, meter->total - meter->done);
        error_format(&estimate, ", about %s left", format_duration(left).text);
    }
    int width = snprintf(NULL, 0, "%d", meter->total);
    fprintf(stderr, "[%*d/%d] %s  (%s%s)\n", width, meter->done, meter->total, news,
            format_duration(elapsed).text, estimate.message);
}

void meter_trial_ended(Meter *meter, const Trial *trial, int ranks, const Report *report) {
    meter->done++;
    meter->cost_left -= trial->cost;
    meter->cost_done += trial->cost;
    meter->rank_seconds += ranks * report->seconds;
    if (meter->total > LINES_FOR_ALL && report->outcome != OUTCOME_FAILED && meter->done < meter->total &&
        clock_seconds() < meter->last_line + 1)
        return;
    uf_error news;
    error_format(&news, "%s %-11s %s%9s in %s", trial->id.text, trial->settings.method,
                 report->outcome == OUTCOME_FAILED ? "failed: " : "", report->text.message,
                 format_duration(report->seconds).text);
    print_line(meter, news.message);
}

void meter_tick(Meter *meter) {
    if (clock_seconds() > meter->last_line + QUIET_SECONDS)
        print_line(meter, "training");
}
