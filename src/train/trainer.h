/* Trains one network on a group's ranks, a step at a time, so that the caller can stop, save and resume.
 * Every function but trainer_bytes is collective. */
#ifndef TRAIN_TRAINER_H
#define TRAIN_TRAINER_H

#include "train/feed.h"
#include "train/history.h"
#include "train/optimiser.h"

/* A network with the means to train it. */
typedef struct Learner {
    Network *network;
    Pass training, evaluation;
    Optimiser optimiser;
    float *best; /* the values that were best on validation in this stage */
} Learner;

/* Equal on every rank. Scores are validation errors in dB. */
typedef struct Progress {
    Course course;
    Stage stage;
    int stage_step, best_step;
    double first_score, best_score;
    bool matrices_trained, diverged, finished;
} Progress;

typedef struct Trainer {
    Arena arena;
    const Problem *problem;
    const Recipe *recipe;
    Group group;
    Network sketch;
    Learner network_learner, sketch_learner;
    Feed feed;
    double *errors; /* (K): summed squared errors, by layer */
    Progress progress;
    History *history;
} Trainer;

/* The network must be open and started. Close the trainer whatever this returns. */
uf_status trainer_open(Trainer *trainer, Network *network, const Problem *problem, const Recipe *recipe,
                       Group group, uf_error *error);
void trainer_close(Trainer *trainer);

/* Call one of these two, then trainer_step until progress.finished. Only rank 0's checkpoint is read;
 * resuming returns false, and changes nothing, if that does not fit this trial. */
void trainer_begin(Trainer *trainer);
bool trainer_resume(Trainer *trainer, const Record *checkpoint);

void trainer_step(Trainer *trainer);

/* Links the trainer's state into the record, which is good until the next step. */
void trainer_checkpoint(Trainer *trainer, Record *checkpoint);

/* About the memory that a rank needs to train a network that is laid out, besides the network's own. */
double trainer_bytes(const Network *network, int ranks);

#endif
