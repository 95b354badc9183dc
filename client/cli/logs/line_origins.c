// A run of lines is stored as its file, its distance from that file's last run, and its length.
#include "client/cli/logs/line_origins.h"

enum { BLOCK_BYTES = 16 << 10, BLOCK_SLACK = 32, MOST_BLOCKS = 4096 };

static struct writer *open_block(struct line_origins *origins)
{
    struct origin_block *blocks = origins->blocks.items;
    size_t count = origins->blocks.count;
    if (count && blocks[count - 1].runs.bytes.count < BLOCK_BYTES - BLOCK_SLACK)
        return &blocks[count - 1].runs;
    if (count == MOST_BLOCKS) {
        ARRAY_FREE(blocks->runs.bytes);
        ARRAY_DROP(origins->blocks, 1);
    }
    origins->ends.count = 0;
    ARRAY_PUSH(origins->blocks,
               (struct origin_block){.first = origins->count - origins->length + 1});
    return &origins->blocks.items[origins->blocks.count - 1].runs;
}

static void store_run(struct line_origins *origins)
{
    struct writer *runs = open_block(origins);
    struct line_origin start = origins->start;
    ARRAY_EXTEND(origins->ends, start.file + 1);
    write_uint(runs, start.file);
    write_uint(runs, start.line - origins->ends.items[start.file]); // modulo 2^64
    write_uint(runs, origins->length);
    origins->ends.items[start.file] = start.line + origins->length;
    origins->length = 0;
}

void line_origins_add(struct line_origins *origins, struct line_origin origin, uint64_t count)
{
    if (origins->length && (origin.file != origins->start.file ||
                            origin.line != origins->start.line + origins->length))
        store_run(origins);
    if (!origins->length)
        origins->start = origin;
    origins->length += count;
    origins->count += count;
}

static struct line_origin find_in_block(const struct origin_block *block, uint64_t line)
{
    struct reader runs = {.rest = bytes_span(&block->runs.bytes)};
    ARRAY(uint64_t) ends = {0};
    ARRAY_RESERVE(ends, 1);
    uint64_t end = block->first;
    size_t file;
    do {
        file = read_uint(&runs);
        uint64_t distance = read_uint(&runs), length = read_uint(&runs);
        ARRAY_EXTEND(ends, file + 1);
        ends.items[file] += distance + length;
        end += length;
    } while (end <= line);
    struct line_origin origin = {file, ends.items[file] - (end - line)};
    ARRAY_FREE(ends);
    return origin;
}

bool line_origins_find(const struct line_origins *origins, uint64_t line,
                       struct line_origin *origin)
{
    uint64_t stored = origins->count - origins->length;
    if (line > stored) {
        *origin = origins->start;
        origin->line += line - stored - 1;
        return line <= origins->count;
    }
    size_t block = origins->blocks.count;
    while (block && origins->blocks.items[block - 1].first > line)
        block--;
    if (block)
        *origin = find_in_block(&origins->blocks.items[block - 1], line);
    return block;
}

void line_origins_free(struct line_origins *origins)
{
    ARRAY_EACH (block, origins->blocks)
        ARRAY_FREE(block->runs.bytes);
    ARRAY_FREE(origins->blocks);
    ARRAY_FREE(origins->ends);
    *origins = (struct line_origins){0};
}
