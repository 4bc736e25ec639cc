/* Which of a study's trials to apply. */
#ifndef MODEL_CHOICE_H
#define MODEL_CHOICE_H

#include "store/study_file.h"

/* An open study, and one row of its results. */
typedef struct Choice {
    StudyFile file;
    Table results;
    int row;
} Choice;

typedef struct ChoiceRequest {
    const char *trial;    /* the start of an id; NULL for the best on validation */
    const char *input;    /* its name; NULL if any problem will do */
    size_t rows, columns; /* of the input, one of which must be the length of a problem's samples */
} ChoiceRequest;

/* Close the choice whatever this returns. */
uf_status choice_open(Choice *choice, const char *study, ChoiceRequest request, uf_error *error);
void choice_close(Choice *choice);

static inline const char *choice_text(const Choice *choice, const char *column) {
    return table_text(&choice->results, column, choice->row);
}

#endif
