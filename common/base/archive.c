#include "common/base/archive.h"

#include <endian.h>
#include <math.h>

enum { PIECE_BYTES = 1 << 20, UINT_BYTES = 10 };

void writer_flush(struct writer *writer)
{
    if (!writer->sink)
        return;
    writer->sink(writer->context, bytes_span(&writer->bytes));
    writer->bytes.count = 0;
}

static void flush_if_full(struct writer *writer)
{
    if (writer->bytes.count >= PIECE_BYTES)
        writer_flush(writer);
}

void write_raw(struct writer *writer, struct span bytes)
{
    bytes_append(&writer->bytes, bytes);
    flush_if_full(writer);
}

void write_uint(struct writer *writer, uint64_t value)
{
    ARRAY_RESERVE(writer->bytes, UINT_BYTES);
    char *out = writer->bytes.items + writer->bytes.count;
    for (; value >= 0x80; value >>= 7)
        *out++ = (char)(value | 0x80);
    *out++ = (char)value;
    writer->bytes.count = (size_t)(out - writer->bytes.items);
    flush_if_full(writer);
}

void write_double(struct writer *writer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htole64(bits);
    write_raw(writer, (struct span){(const char *)&bits, sizeof bits});
}

void write_doubles(struct writer *writer, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        write_double(writer, values[i]);
}

void writer_inspect(struct writer *writer, enum written kind, struct span bytes)
{
    if (writer->inspect)
        writer->inspect(writer->inspector, kind, bytes);
}

void write_opaque(struct writer *writer, struct span bytes)
{
    write_uint(writer, bytes.size);
    write_raw(writer, bytes);
}

void write_span(struct writer *writer, struct span bytes)
{
    writer_inspect(writer, WRITTEN_TEXT, bytes);
    write_opaque(writer, bytes);
}

void write_section(struct writer *writer, const char *tag, unsigned version)
{
    writer_inspect(writer, WRITTEN_TAG, span_of(tag));
    write_opaque(writer, span_of(tag));
    write_uint(writer, version);
}

bool reader_require(struct reader *reader, bool condition)
{
    if (!condition)
        *reader = (struct reader){.rest = {"", 0}, .failed = true};
    return !reader->failed;
}

// NULL if the input is too short.
static const char *take(struct reader *reader, size_t size)
{
    if (!reader_require(reader, size <= reader->rest.size))
        return NULL;
    const char *taken = reader->rest.data;
    reader->rest = (struct span){taken + size, reader->rest.size - size};
    return taken;
}

uint64_t read_uint(struct reader *reader)
{
    uint64_t value = 0;
    const char *byte;
    for (unsigned shift = 0; shift < 64 && (byte = take(reader, 1)); shift += 7) {
        value |= (uint64_t)(*byte & 0x7f) << shift;
        if (!(*byte & 0x80))
            return value;
    }
    reader_require(reader, false);
    return 0;
}

uint32_t read_below(struct reader *reader, uint64_t bound)
{
    uint64_t value = read_uint(reader);
    return reader_require(reader, value < bound && value <= UINT32_MAX) ? (uint32_t)value : 0;
}

int64_t read_number(struct reader *reader)
{
    uint64_t value = read_uint(reader);
    return reader_require(reader, value <= UINT64_C(1) << 62) ? (int64_t)value : 0;
}

bool read_bool(struct reader *reader)
{
    return read_below(reader, 2);
}

size_t read_count(struct reader *reader, size_t item_bytes)
{
    uint64_t count = read_uint(reader);
    return reader_require(reader, count <= reader->rest.size / item_bytes) ? (size_t)count : 0;
}

double read_double(struct reader *reader)
{
    uint64_t bits = 0;
    const char *bytes = take(reader, sizeof bits);
    if (bytes)
        memcpy(&bits, bytes, sizeof bits);
    bits = le64toh(bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return reader_require(reader, !isnan(value)) ? value : 0;
}

void read_doubles(struct reader *reader, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = read_double(reader);
}

struct span read_span(struct reader *reader)
{
    size_t size = read_count(reader, 1);
    const char *data = take(reader, size);
    return (struct span){data ? data : "", size};
}

unsigned read_section(struct reader *reader, const char *tag, unsigned newest)
{
    reader->version = 1;
    if (!reader->untagged && reader_require(reader, span_equal(read_span(reader), span_of(tag))))
        reader->version = read_below(reader, newest + 1);
    reader_require(reader, reader->version > 0);
    return reader->version;
}
