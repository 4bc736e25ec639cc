/* A method declares its arrays and writes one layer; the rest of the program does everything else. */
#ifndef NETWORK_METHOD_H
#define NETWORK_METHOD_H

#include "base/record.h"
#include "settings/settings.h"

typedef struct Network Network;
typedef struct Layer Layer;
typedef struct Analysis Analysis;

typedef enum Axis { AXIS_ONE, AXIS_M, AXIS_N, AXIS_RANK } Axis;

typedef enum Role {
    ROLE_NONE,      /* ends a table */
    ROLE_THRESHOLD, /* a number or n numbers, learned or not, as the key `thresholds` says */
    ROLE_SCALAR,    /* a learned positive number */
    ROLE_FACTOR,    /* the same, but a learned matrix could absorb it: only the fast recipe moves it */
    ROLE_MATRIX,    /* learned */
    ROLE_FIXED,     /* set at the start */
    ROLE_DERIVED,   /* computed from the others, and never stored */
} Role;

/* How a stored array converts to the user's units. */
typedef enum Units { UNITS_NONE, UNITS_X, UNITS_X_PER_Y, UNITS_X_PER_X } Units;

typedef struct TensorSpec {
    const char *name; /* in the study file */
    Role role;
    Axis rows, columns;
    Units units;
    bool shared;     /* one for all layers */
    bool tieable;    /* the same, unless the trial has `tied: false` */
    bool transposed; /* the file holds the transpose */
} TensorSpec;

typedef enum Lifetime {
    LIFETIME_NONE,  /* ends a table */
    LIFETIME_CALL,  /* scratch for one call of forward or backward */
    LIFETIME_LAYER, /* written by a layer's forward; read by the next two layers and by its backward */
    LIFETIME_PASS,  /* one for all layers */
} Lifetime;

/* A matrix with a row for each sample. */
typedef struct BufferSpec {
    Lifetime lifetime;
    Axis columns;
} BufferSpec;

enum { MAX_TENSORS = 12, MAX_BUFFERS = 12 };

/* With support selection the usual rate can end in poor local minima: under heavy noise, or with one ridge.
 * Short runs keep it, to get far enough from their start; so do recorded signals, whose matrices need it. */
#define GENTLE_DEFAULTS "learning_rate=0.02"
enum { GENTLE_LEAST_STEPS = 1000 };

typedef struct Method {
    const char *name, *summary;
    int revision;              /* part of a trial's id: raise it when results change */
    const char *keys;          /* the keys that it reads, separated by spaces */
    const char *fast_defaults; /* key=value words that take the place of the fast recipe's own */
    double gentle_up_to_db;    /* if not 0: up to this SNR, fast has GENTLE_DEFAULTS on synthetic signals */
    bool sees_truth;           /* a bound to compare with, not a candidate */
    const TensorSpec *tensors;
    const BufferSpec *buffers;

    /* Every function but forward may be NULL; without backward nothing is trained. */
    void (*start)(Network *network, const Analysis *analysis);
    void (*derive)(Network *network);  /* fills derived tensors from fixed ones */
    void (*prepare)(Network *network); /* fills derived tensors from learned ones, after every step */
    void *(*new_state)(const Network *network, Arena *arena); /* a solver's own memory, for one tile */
    void (*forward)(const Layer *layer);
    void (*backward)(const Layer *layer);
    void (*describe)(const Network *network, Record *record); /* adds arrays to a finished trial's group */

    /* A network of few parameters that the fast recipe trains first, and how to take over from it. */
    const struct Method *sketch;
    void (*adopt)(Network *network, const Network *sketch, const Analysis *analysis);
} Method;

#endif
