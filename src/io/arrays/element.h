/* Binary numbers of any width and byte order, as doubles. */
#ifndef IO_ARRAYS_ELEMENT_H
#define IO_ARRAYS_ELEMENT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ElementType {
    char kind; /* as in NumPy: 'f', 'i' or 'u' */
    size_t size;
    bool swapped; /* not in this machine's byte order */
} ElementType;

bool element_type_known(ElementType type);

/* `bytes` may be `values` itself. */
void elements_widen(ElementType type, const void *bytes, size_t count, double *values);

#endif
