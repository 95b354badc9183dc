// Python's objects to msgpack, and back. A failure leaves an exception set.
#pragma once

#include <Python.h>

#include "proto/codec/pack.h"

bool python_pack(struct packer *packer, PyObject *value);
// A new reference, or NULL.
PyObject *python_unpack(const msgpack_object *object);
// An attribute of one of the package's modules: a new reference, or NULL.
PyObject *python_import(const char *module, const char *name);
