#include "client/python/convert.h"

#include "proto/codec/packed.h"

enum { READ_ONLY = 0x100 }; // PyBUF_READ, which the stable ABI names only from 3.11

// NOLINTBEGIN(misc-no-recursion): Python bounds the depth one way, and msgpack-c the other.

PyObject *python_import(const char *module, const char *name)
{
    PyObject *imported = PyImport_ImportModule(module);
    PyObject *found = imported ? PyObject_GetAttrString(imported, name) : NULL;
    Py_XDECREF(imported);
    return found;
}

static struct span bytes_of(PyObject *bytes)
{
    return (struct span){PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes)};
}

static bool from_str(struct packer *packer, PyObject *text)
{
    PyObject *utf8 = PyUnicode_AsUTF8String(text);
    if (!utf8)
        return false;
    pack_str(packer, bytes_of(utf8));
    Py_DECREF(utf8);
    return true;
}

static bool from_int(struct packer *packer, PyObject *number)
{
    int overflow;
    long long value = PyLong_AsLongLongAndOverflow(number, &overflow);
    if (overflow)
        pack_uint(packer, PyLong_AsUnsignedLongLong(number));
    else
        pack_int(packer, value);
    return !overflow || !PyErr_Occurred();
}

// The items are held while they are packed, since converting one may run any Python code.
static bool from_sequence(struct packer *packer, PyObject *sequence)
{
    Py_ssize_t count = PySequence_Size(sequence);
    bool ok = count >= 0;
    pack_array(packer, ok ? (size_t)count : 0);
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        PyObject *item = PySequence_GetItem(sequence, i);
        ok = item && python_pack(packer, item);
        Py_XDECREF(item);
    }
    return ok;
}

static bool from_dict(struct packer *packer, PyObject *dict)
{
    PyObject *own = PyDict_Copy(dict), *key, *value;
    if (!own)
        return false;
    bool ok = true;
    pack_map(packer, (size_t)PyDict_Size(own));
    for (Py_ssize_t at = 0; ok && PyDict_Next(own, &at, &key, &value);)
        ok = python_pack(packer, key) && python_pack(packer, value);
    Py_DECREF(own);
    return ok;
}

// `_arrays.to_packed` says where a numpy array's numbers lie, or else gives a plainer value.
static bool from_other(struct packer *packer, PyObject *value)
{
    PyObject *convert = python_import("nextsym._arrays", "to_packed"), *plain;
    PyObject *parts = convert ? PyObject_CallFunctionObjArgs(convert, value, NULL) : NULL;
    int type;
    unsigned width;
    unsigned long long address = 0, count;
    bool ok = parts && PyArg_ParseTuple(parts, "OiIKK", &plain, &type, &width, &address, &count);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): `plain` owns that memory
    const char *data = (const char *)address;
    if (ok && type)
        pack_packed(packer, (struct packed){(enum packed_type)type, data, count, width});
    else if (ok)
        ok = python_pack(packer, plain);
    Py_XDECREF(parts);
    Py_XDECREF(convert);
    return ok;
}

static bool from_container(struct packer *packer, PyObject *value)
{
    if (Py_EnterRecursiveCall(" in a request"))
        return false;
    bool ok = PyList_Check(value) || PyTuple_Check(value) ? from_sequence(packer, value)
              : PyDict_Check(value)                       ? from_dict(packer, value)
                                                          : from_other(packer, value);
    Py_LeaveRecursiveCall();
    return ok;
}

bool python_pack(struct packer *packer, PyObject *value)
{
    if (PyUnicode_Check(value))
        return from_str(packer, value);
    if (value == Py_None)
        pack_nil(packer);
    else if (PyBool_Check(value))
        pack_bool(packer, value == Py_True);
    else if (PyLong_Check(value))
        return from_int(packer, value);
    else if (PyBytes_Check(value))
        pack_bytes(packer, bytes_of(value));
    else if (PyFloat_Check(value))
        pack_real(packer, PyFloat_AsDouble(value));
    else
        return from_container(packer, value);
    return true;
}

static PyObject *to_list(const msgpack_object_array *array)
{
    PyObject *list = PyList_New(array->size);
    for (uint32_t i = 0; list && i < array->size; i++) {
        PyObject *item = python_unpack(&array->ptr[i]);
        if (!item || PyList_SetItem(list, i, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *to_dict(const msgpack_object_map *map)
{
    PyObject *dict = PyDict_New();
    for (uint32_t i = 0; dict && i < map->size; i++) {
        PyObject *key = python_unpack(&map->ptr[i].key);
        PyObject *value = key ? python_unpack(&map->ptr[i].val) : NULL;
        if (!value || PyDict_SetItem(dict, key, value) < 0)
            Py_CLEAR(dict);
        Py_XDECREF(key);
        Py_XDECREF(value);
    }
    return dict;
}

static PyObject *to_array(const msgpack_object *object)
{
    struct packed packed;
    if (!object_packed(object, &packed))
        return PyErr_Format(PyExc_ValueError, "the reply has an unknown kind of packed array");
    PyObject *convert = python_import("nextsym._arrays", "from_packed");
    if (!convert)
        return NULL;
    Py_ssize_t size = (Py_ssize_t)(packed.count * packed_item_size(packed.type));
    PyObject *view = PyMemoryView_FromMemory((char *)packed.data, size, READ_ONLY);
    PyObject *array = PyObject_CallFunction(convert, "iIN", (int)packed.type, packed.width, view);
    Py_DECREF(convert);
    return array;
}

PyObject *python_unpack(const msgpack_object *object)
{
    switch (object->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        return PyBool_FromLong(object->via.boolean);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return PyLong_FromUnsignedLongLong(object->via.u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return PyLong_FromLongLong(object->via.i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return PyFloat_FromDouble(object->via.f64);
    case MSGPACK_OBJECT_STR:
        return PyUnicode_DecodeUTF8(object->via.str.ptr, object->via.str.size, NULL);
    case MSGPACK_OBJECT_BIN:
        return PyBytes_FromStringAndSize(object->via.bin.ptr, object->via.bin.size);
    case MSGPACK_OBJECT_ARRAY:
        return to_list(&object->via.array);
    case MSGPACK_OBJECT_MAP:
        return to_dict(&object->via.map);
    case MSGPACK_OBJECT_EXT:
        return to_array(object);
    default:
        return Py_BuildValue("");
    }
}

// NOLINTEND(misc-no-recursion)
