/* The measurement function f(u) = a u + cos(b u), in normalised units; f(u) = u on a linear problem. */
#ifndef NETWORK_LINK_H
#define NETWORK_LINK_H

#include "base/elementary.h"
#include "network/sensing.h"
#include "settings/settings.h"

/* f(u) = slope u + amplitude cos(frequency u) */
typedef struct Link {
    float slope, amplitude, frequency;
} Link;

static inline Link link_of(const Settings *settings, const Sensing *sensing) {
    if (isnan(settings->link_a))
        return (Link){1, 0, 0};
    return (Link){settings->link_a, 1 / sensing->y_scale, settings->link_b * sensing->y_scale};
}

static inline float link_wave(Link link, float u, float turns) {
    return link.amplitude * cosine_of_turns(link.frequency * (float)(0.5 / M_PI) * u + turns);
}

static inline float link_value(Link link, float u) {
    return link.slope * u + link_wave(link, u, 0);
}

static inline float link_derivative(Link link, float u) {
    return link.slope + link.frequency * link_wave(link, u, 0.25F);
}

static inline float link_curvature(Link link, float u) {
    return -link.frequency * link.frequency * link_wave(link, u, 0);
}

#endif
