/* The methods of classification, as jobs name them. */
#ifndef CLASSIFY_METHODS_H
#define CLASSIFY_METHODS_H

#include "classify/classifier.h"
#include "settings/settings.h"

typedef struct ClassMethod {
    const char *name, *summary;
    int revision;     /* part of a trial's id: raise it when results change */
    const char *keys; /* that it reads, separated by spaces */
} ClassMethod;

/* By ClassifyMethod; one without a name ends it. */
extern const ClassMethod class_methods[];

/* NULL if there is no such method. */
const ClassMethod *class_method_find(const char *name);

ClassifySettings classify_settings_of(const Settings *settings);

#endif
