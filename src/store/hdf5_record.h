/* Records as HDF5 groups. Each function returns false, or a negative id, on failure. */
#ifndef STORE_HDF5_RECORD_H
#define STORE_HDF5_RECORD_H

#include "base/record.h"

#include <hdf5.h>

/* The type that holds a field's elements in memory and in the file; text is variable-length UTF-8. Close it.
 */
hid_t hdf5_type(FieldType type);

/* Numeric arrays are chunked, with Fletcher-32 checksums. */
hid_t hdf5_create_dataset(hid_t group, const char *name, FieldType type, Shape shape);

bool hdf5_write_field(hid_t group, const Field *field);

/* Reads a dataset, or with a leading @ an attribute. Types that no field has are passed over. */
bool hdf5_read_field(hid_t group, const char *name, Record *record);

/* Reads a group's attributes and datasets, without its subgroups. */
bool hdf5_read_record(hid_t group, Record *record);

#endif
