// nextsym._native: a connection of libnextsym as a Python object. _native.pyi describes it.
#include "client/python/convert.h"

#include <unistd.h>

#include "client/lib/client.h"

// A signal that comes just before a wait, or goes to another thread, is noticed this much later.
enum { SIGNAL_CHECK_MS = 100 };

struct python_link {
    PyObject base;
    nextsym *client; // NULL once it is closed
    pid_t process;
    bool busy;
};

static PyObject *raise_error(const struct status *status)
{
    PyObject *type = python_import("nextsym._error", "Error");
    if (!type)
        return NULL;
    PyObject *error = PyObject_CallFunction(
        type, "sN", status_code_name(status->code),
        PyUnicode_DecodeUTF8(status->message, (Py_ssize_t)strlen(status->message), "replace"));
    if (error)
        PyErr_SetObject(type, error);
    Py_XDECREF(error);
    Py_DECREF(type);
    return NULL;
}

static bool check_usable(const struct python_link *link)
{
    const char *fault = !link->client ? "is closed"
                        : link->process != getpid()
                            ? "belongs to the parent process: connect again after a fork"
                        : link->busy ? "is in the middle of another call"
                                     : NULL;
    if (fault)
        PyErr_Format(PyExc_RuntimeError, "the connection %s", fault);
    return !fault;
}

static int link_init(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    struct python_link *link = (struct python_link *)self;
    const char *endpoint, *secret_file, *server_file;
    int milliseconds = 0;
    if (!PyArg_ParseTuple(arguments, "zzz|i", &endpoint, &secret_file, &server_file, &milliseconds))
        return -1;
    PyThreadState *thread = PyEval_SaveThread();
    link->client = nextsym_open(endpoint);
    PyEval_RestoreThread(thread);
    link->process = getpid();
    if (link->client && milliseconds)
        nextsym_set_timeout(link->client, milliseconds);
    if (!link->client)
        PyErr_NoMemory();
    else if ((secret_file || server_file) &&
             !nextsym_set_keys(link->client, secret_file, server_file))
        raise_error(client_status(link->client));
    return PyErr_Occurred() ? -1 : 0;
}

static bool put_fields(nextsym *client, PyObject *fields)
{
    PyObject *key, *value;
    bool ok = true;
    for (Py_ssize_t at = 0; ok && PyDict_Next(fields, &at, &key, &value);) {
        const char *name;
        ok = value == Py_None ||
             (PyArg_Parse(key, "s", &name) && python_pack(client_field(client, name), value));
    }
    return ok;
}

// Other threads run meanwhile. If a signal's handler raises, the request is given up.
static PyObject *exchange(nextsym *client)
{
    PyThreadState *thread = PyEval_SaveThread();
    bool sent = nextsym_send(client);
    while (sent && !nextsym_wait(client, -1, SIGNAL_CHECK_MS)) {
        PyEval_RestoreThread(thread);
        bool interrupted = PyErr_CheckSignals() < 0;
        thread = PyEval_SaveThread();
        if (interrupted) {
            nextsym_cancel(client);
            PyEval_RestoreThread(thread);
            return NULL;
        }
    }
    const nextsym_value *reply = sent ? nextsym_receive(client) : NULL;
    PyEval_RestoreThread(thread);
    return reply ? python_unpack(value_object(reply)) : raise_error(client_status(client));
}

static PyObject *link_call(PyObject *self, PyObject *arguments)
{
    struct python_link *link = (struct python_link *)self;
    const char *op;
    PyObject *fields;
    if (!PyArg_ParseTuple(arguments, "sO!", &op, &PyDict_Type, &fields) || !check_usable(link))
        return NULL;
    link->busy = true;
    nextsym_begin(link->client, op, NULL);
    PyObject *reply = put_fields(link->client, fields) ? exchange(link->client) : NULL;
    link->busy = false;
    return reply;
}

// A forked child leaves alone the streams and the files of its parent.
static bool close_client(struct python_link *link, struct status *status)
{
    nextsym *client = link->process == getpid() ? link->client : NULL;
    link->client = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    bool ok = client_close(client, status);
    PyEval_RestoreThread(thread);
    return ok;
}

static PyObject *link_close(PyObject *self, PyObject *none)
{
    (void)none;
    struct python_link *link = (struct python_link *)self;
    struct status status;
    if (link->busy && !check_usable(link))
        return NULL;
    return close_client(link, &status) ? Py_BuildValue("") : raise_error(&status);
}

static void link_free(PyObject *self)
{
    PyObject *type = (PyObject *)Py_TYPE(self);
    close_client((struct python_link *)self, &(struct status){0});
    PyObject_Free(self);
    Py_DECREF(type);
}

static PyObject *packed_size(PyObject *module, PyObject *value)
{
    (void)module;
    struct packer packer = {0};
    bool ok = python_pack(&packer, value) && (!packer.failed || PyErr_NoMemory());
    size_t size = packer.buffer.size;
    packer_free(&packer);
    return ok ? PyLong_FromSize_t(size) : NULL;
}

static PyMethodDef link_methods[] = {
    {"call", link_call, METH_VARARGS, NULL}, {"close", link_close, METH_NOARGS, NULL}, {0}};
static PyType_Slot link_slots[] = {
    {Py_tp_init, link_init}, {Py_tp_dealloc, link_free}, {Py_tp_methods, link_methods}, {0}};
static PyType_Spec link_spec = {"nextsym._native.Link", sizeof(struct python_link), 0,
                                Py_TPFLAGS_DEFAULT, link_slots};
static PyMethodDef functions[] = {{"packed_size", packed_size, METH_O, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "nextsym._native", .m_size = -1,
                                 .m_methods = functions};

// NOLINTNEXTLINE(readability-identifier-naming): Python chooses the name
PyMODINIT_FUNC PyInit__native(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddObject(module, "Link", PyType_FromSpec(&link_spec)) < 0 ||
                   PyModule_AddStringConstant(module, "VERSION", NEXTSYM_VERSION) < 0))
        Py_CLEAR(module);
    return module;
}
