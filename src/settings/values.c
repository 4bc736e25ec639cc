/* A key's value: from text, in Settings, and back to text. */
#include "base/common.h"
#include "settings/file_value.h"
#include "settings/keys.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum Storage { STORED_INTEGER, STORED_REAL, STORED_TEXT } Storage;

static Storage storage_of(const Key *key) {
    return key->type <= KEY_FLAG ? STORED_INTEGER : key->type <= KEY_DURATION ? STORED_REAL : STORED_TEXT;
}

static size_t size_of(const Key *key) {
    static const size_t sizes[] = {sizeof(int), sizeof(double), sizeof(const char *)};
    return sizes[storage_of(key)];
}

bool key_holds_text(const Key *key) {
    return storage_of(key) == STORED_TEXT;
}

Value key_unset(const Key *key) {
    static const Value unset[] = {{.integer = UNSET}, {.real = NAN}, {.text = NULL}};
    return unset[storage_of(key)];
}

Value key_get(const Key *key, const Settings *settings) {
    Value value = {.text = NULL};
    memcpy(&value, (const char *)settings + key->offset, size_of(key));
    return value;
}

void key_put(const Key *key, Settings *settings, Value value) {
    memcpy((char *)settings + key->offset, &value, size_of(key));
}

bool key_is_set(const Key *key, const Settings *settings) {
    Value value = key_get(key, settings);
    switch (storage_of(key)) {
    case STORED_INTEGER: return value.integer != UNSET;
    case STORED_REAL: return !isnan(value.real);
    default: return value.text != NULL;
    }
}

const char *key_text(const Key *key, const Settings *settings, Word *storage) {
    Value value = key_get(key, settings);
    if (storage_of(key) == STORED_TEXT)
        return key->type == KEY_FILE ? file_value_name(value.text) : value.text;
    if (key->type == KEY_FLAG)
        return value.integer ? "true" : "false";
    if (key->type == KEY_CHOICE || (key->words && value.integer == 0))
        return key->words[value.integer];
    *storage = format_real(storage_of(key) == STORED_INTEGER ? value.integer : value.real);
    return storage->text;
}

const char *key_identity(const Key *key, const Settings *settings, Word *storage) {
    if (key->type != KEY_FILE)
        return key_text(key, settings, storage);
    FileValue file = file_value_unpack(key_get(key, settings).text);
    snprintf(storage->text, sizeof storage->text, "%s", file.contents.digest.text);
    return storage->text;
}

void key_record(const Key *key, const Settings *settings, Record *row) {
    Word word;
    bool is_set = key_is_set(key, settings);
    if (key->type == KEY_CHOICE || storage_of(key) == STORED_TEXT)
        record_text(row, key->name, is_set ? key_text(key, settings, &word) : "");
    else if (storage_of(key) == STORED_INTEGER && is_set)
        record_integer(row, key->name, key_get(key, settings).integer);
    else
        record_real(row, key->name, is_set ? key_get(key, settings).real : NAN);
}

void key_describe(const Key *key, char *text, size_t size) {
    static const char *const kinds[] = {[KEY_INTEGER] = "a whole number",
                                        [KEY_CHOICE] = "",
                                        [KEY_FLAG] = "true or false",
                                        [KEY_REAL] = "a number",
                                        [KEY_DURATION] = "a time such as 90s, 5m or 2h",
                                        [KEY_NAME] = "a name",
                                        [KEY_LIST] = "a list of numbers",
                                        [KEY_FILE] = "a file, or file:variable"};
    uf_error words = {""};
    error_format(&words, "%s", kinds[key->type]);
    if (key->high > key->low)
        error_format(&words, "%s from %s to %s", words.message, format_real(key->low).text,
                     format_real(key->high).text);
    for (const char *const *word = key->words; word && *word; word++)
        error_format(&words, "%s%s%s", words.message, !*words.message ? "" : word[1] ? ", " : " or ", *word);
    snprintf(text, size, "%s", words.message);
}

static bool parse_number(const Key *key, const char *text, double *number) {
    char *end = NULL;
    *number = strtod(names_match(text, ".inf") || names_match(text, "+.inf") ? "inf" : text, &end) + 0.0;
    return *text && !*end && *number >= key->low && *number <= key->high;
}

static int find_word(const char *const *words, const char *text) {
    for (int i = 0; words && words[i]; i++)
        if (names_match(words[i], text))
            return i;
    return UNSET;
}

static bool parse(const Key *key, const char *text, Value *value) {
    static const char *const flags[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    double number = 0;
    switch (key->type) {
    case KEY_INTEGER:
        value->integer = find_word(key->words, text);
        if (parse_number(key, text, &number) && number == floor(number))
            value->integer = (int)number;
        return value->integer != UNSET;
    case KEY_CHOICE: return (value->integer = find_word(key->words, text)) != UNSET;
    case KEY_FLAG: return (value->integer = find_word(flags, text) % 2) != UNSET;
    case KEY_REAL:
    case KEY_LIST: return parse_number(key, text, &value->real);
    case KEY_DURATION: return parse_duration(text, &value->real);
    default: value->text = text; return true;
    }
}

uf_status key_parse(const Key *key, const char *text, Value *value, uf_error *error) {
    if (parse(key, text, value))
        return UF_OK;
    char expected[200];
    key_describe(key, expected, sizeof expected);
    return BAD_INPUT(error, "%s must be %s, not '%.60s'%s", key->name, expected, text,
                     strchr(text, ',') ? " (write decimals with a point, and lists in brackets: [1, 2.5])"
                                       : "");
}

Settings settings_unset(void) {
    Settings settings = {0};
    for (int i = 0; i < key_count; i++)
        key_put(&keys[i], &settings, key_unset(&keys[i]));
    return settings;
}

uf_status settings_assign(Settings *settings, const char *name, const char *text, uf_error *error) {
    const Key *key = key_find(name);
    if (!key)
        return BAD_INPUT(error, "unknown key '%s'", name);
    Value value = {.text = text};
    uf_status status = storage_of(key) == STORED_TEXT ? UF_OK : key_parse(key, text, &value, error);
    if (!status)
        key_put(key, settings, value);
    return status;
}
