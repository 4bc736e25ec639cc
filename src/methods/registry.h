#ifndef METHODS_REGISTRY_H
#define METHODS_REGISTRY_H

#include "network/method.h"

enum { MAX_METHODS = 64 };

/* Every method, in the order of the documentation; NULL after the last. */
extern const Method *const methods[];

/* Ignores letter case and - against _. NULL if there is no such method. */
const Method *method_find(const char *name);

#endif
