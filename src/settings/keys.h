/* The key table. It drives parsing, defaults, checks, help, ids, result columns and the reference page. */
#ifndef SETTINGS_KEYS_H
#define SETTINGS_KEYS_H

#include "base/error.h"
#include "base/record.h"
#include "base/text.h"
#include "settings/settings.h"

typedef enum KeyType {
    KEY_INTEGER,  /* int */
    KEY_CHOICE,   /* int: a position in `words` */
    KEY_FLAG,     /* int: 0 or 1 */
    KEY_REAL,     /* double */
    KEY_DURATION, /* double: seconds */
    KEY_NAME,     /* text: a method or a recipe, which the job checks against its registry */
    KEY_LIST,     /* text: numbers, as JSON */
    KEY_FILE,     /* text: see file_value.h */
} KeyType;

typedef enum KeyScope {
    SCOPE_PROBLEM,   /* part of the problem's id and of the trial's */
    SCOPE_MODEL,     /* part of the trial's id */
    SCOPE_EXECUTION, /* part of neither; applies to every trial */
} KeyScope;

typedef union Value {
    int integer;
    double real;
    const char *text;
} Value;

typedef struct Key {
    const char *name;
    size_t offset; /* in Settings */
    KeyType type;
    KeyScope scope;
    const char *fallback;     /* the default as a user would type it, or NULL */
    double low, high;         /* the range of a number */
    const char *const *words; /* a choice's values, or an integer's name for zero; NULL-terminated */
    const char *replaced_by;  /* a key that, when set, makes this one irrelevant */
    const char *needs;        /* a key without which this one is irrelevant */
    const char *measures;     /* the key of the signals that this file's samples belong to */
    const char *sized_by;     /* a file key that, when set, has the default follow from the file */
    const char *default_note; /* in words, where the default is not a constant */
    Value (*default_for)(const Settings *settings); /* a default that depends on the problem */
    const char *help;
} Key;

/* A key that decides whether others apply comes before them. */
extern const Key keys[];
extern const int key_count;

/* Ignores letter case and - against _. NULL if there is no such key. */
const Key *key_find(const char *name);

/* The message names the key but not the place. A text value borrows `text`; of a list, this parses one
 * number. */
uf_status key_parse(const Key *key, const char *text, Value *value, uf_error *error);

/* What values the key takes, in words. */
void key_describe(const Key *key, char *text, size_t size);

static inline bool key_is_optional(const Key *key) {
    return !key->fallback && !key->default_note;
}

bool key_holds_text(const Key *key);
Value key_unset(const Key *key);
bool key_is_set(const Key *key, const Settings *settings);
Value key_get(const Key *key, const Settings *settings);
void key_put(const Key *key, Settings *settings, Value value);

/* The canonical text of a value that is set; it may live in `storage`. */
const char *key_text(const Key *key, const Settings *settings, Word *storage);

/* The same for an id, in which a file stands for its values. */
const char *key_identity(const Key *key, const Settings *settings, Word *storage);

/* Adds the value to a row of results: a number or a word, NaN or empty if it is not set. */
void key_record(const Key *key, const Settings *settings, Record *row);

Settings settings_unset(void);

/* Sets a key by name, from the canonical text of its value. */
uf_status settings_assign(Settings *settings, const char *name, const char *text, uf_error *error);

#endif
