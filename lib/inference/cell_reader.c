#include "inference/cell_reader.h"

#include "base/memory.h"
#include "stats/ranks.h"

enum {
    TILE_CELLS = CACHE_LINE / sizeof(float),
    SLAB_BYTES = 24 << 20,
    LEAST_SESSION_ROWS = 5, /* on average; anything shorter is no session of trials */
};

static size_t cell_of_record(const Collection *collection, const Cell *record) {
    return collection->cells ? collection->cells[(size_t)record[PLACE_ACROSS]] : 0;
}

static void sort_records(CellReader *reader) {
    const Collection *collection = reader->collection;
    const Records *records = reader->records;
    double units = (double)records->unit_count + 1;
    OWNED double *keys = NEW(double, records->count);
    bool in_order = true;
    for (size_t i = 0; i < records->count; i++) {
        const Cell *record = records->cells + i * collection->width;
        double unit = record[PLACE_UNIT] == NO_UNIT ? units - 1 : record[PLACE_UNIT];
        keys[i] = (double)cell_of_record(collection, record) * units + unit;
        in_order &= i == 0 || keys[i] >= keys[i - 1];
    }
    OWNED size_t *order = in_order ? NULL : ranks_order(keys, records->count);
    reader->sorted = NEW(const Cell *, records->count);
    for (size_t i = 0; i < records->count; i++) {
        reader->sorted[i] = records->cells + (order ? order[i] : i) * collection->width;
    }
}

static void find_cell_starts(CellReader *reader) {
    size_t cells = reader->collection->grid.cell_count;
    size_t *starts = reader->cell_starts = NEW(size_t, cells + 1);
    for (size_t i = 0; i < reader->records->count; i++) {
        starts[cell_of_record(reader->collection, reader->sorted[i]) + 1]++;
    }
    reader->most_rows = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        reader->most_rows = size_max(reader->most_rows, starts[cell + 1]);
        starts[cell + 1] += starts[cell];
    }
}

CellReader cell_reader_of(const Collection *collection, size_t group) {
    const Records *records = &collection->records[group];
    CellReader reader = {.collection = collection,
                         .records = records,
                         .most_rows = records->count,
                         .columns = NEW(ColumnCache, collection->width)};
    sort_records(&reader);
    if (collection->cells) {
        find_cell_starts(&reader);
    }
    size_t tiles = size_min(divide_up(collection->grid.cell_count, TILE_CELLS),
                            divide_up(SLAB_BYTES / CACHE_LINE, records->count));
    reader.slab_cells = tiles * TILE_CELLS;
    reader.positions = NEW(Position, reader.most_rows);
    return reader;
}

/* A session lasts for as long as its column keeps one value. */
static void place_in_sessions(const Cell *const *rows, size_t count, Position *positions) {
    size_t sessions = 1;
    for (size_t i = 1; i < count; i++) {
        sessions += !cell_equal(rows[i][PLACE_SESSION], rows[i - 1][PLACE_SESSION]);
    }
    bool counted = sessions > 1 && count >= LEAST_SESSION_ROWS * sessions;
    for (uint32_t first = 0, session = 0; first < count; session++) {
        uint32_t end = counted ? first + 1 : (uint32_t)count;
        while (end < count && cell_equal(rows[end][PLACE_SESSION], rows[first][PLACE_SESSION])) {
            end++;
        }
        for (uint32_t trial = first; trial < end; trial++) {
            positions[trial] = (Position){trial, session, trial - first, end - first};
        }
        first = end;
    }
}

void cell_reader_seek(CellReader *reader, size_t cell) {
    const size_t *starts = reader->cell_starts;
    bool placed = reader->rows && !starts;
    reader->cell = cell;
    reader->rows_changed = cell == 0 || starts;
    if (placed) {
        return;
    }
    const Cell **rows = reader->rows = reader->sorted + (starts ? starts[cell] : 0);
    reader->count = starts ? starts[cell + 1] - starts[cell] : reader->records->count;
    for (size_t first = 0, end = 0; first < reader->count; first = end) {
        while (end < reader->count && rows[end][PLACE_UNIT] == rows[first][PLACE_UNIT]) {
            end++;
        }
        place_in_sessions(rows + first, end - first, reader->positions + first);
    }
}

static bool is_block(const CellReader *reader, size_t place) {
    return place >= PLACE_FIRST_KEPT && collection_kept(reader->collection, place)->is_block;
}

bool cell_reader_changed(const CellReader *reader, size_t place) {
    return reader->rows_changed || is_block(reader, place);
}

static bool read_slab(const CellReader *reader, size_t place, size_t first, Error *err) {
    ColumnCache *cache = &reader->columns[place];
    size_t cells = size_min(reader->slab_cells, reader->collection->grid.cell_count - first);
    if (!cache->slab) {
        cache->slab = memory_aligned(reader->count * reader->slab_cells, sizeof(float));
        cache->slab_rows = NEW(const float *, reader->count);
        cache->series = NEW(double, reader->count *TILE_CELLS);
    }
    for (size_t i = 0; i < reader->count; i++) {
        uint64_t offset = (uint64_t)reader->rows[i][place] + first * sizeof(float);
        cache->slab_rows[i] = spill_read(&reader->collection->spill, offset, cells * sizeof(float),
                                         cache->slab + i * reader->slab_cells, err);
        if (!cache->slab_rows[i]) {
            return false;
        }
    }
    return true;
}

/* Turns a cache line of each row into series. Rows lie too far apart for the CPU to foresee. */
static void transpose_tile(const ColumnCache *cache, size_t count, size_t offset, size_t cells) {
    for (size_t i = 0; i < count; i++) {
        const float *values = cache->slab_rows[i] + offset;
        __builtin_prefetch(values + cells, 0, 2);
        for (size_t cell = 0; cell < cells; cell++) {
            cache->series[cell * count + i] = values[cell];
        }
    }
}

static const double *block_series(CellReader *reader, size_t place, Error *err) {
    ColumnCache *cache = &reader->columns[place];
    size_t tile = reader->cell / TILE_CELLS;
    if (cache->tile_number != tile + 1) {
        size_t slab = reader->cell / reader->slab_cells;
        if (cache->slab_number != slab + 1 &&
            !read_slab(reader, place, slab * reader->slab_cells, err)) {
            return NULL;
        }
        size_t first = tile * TILE_CELLS;
        transpose_tile(cache, reader->count, first % reader->slab_cells,
                       size_min(TILE_CELLS, reader->collection->grid.cell_count - first));
        cache->slab_number = slab + 1;
        cache->tile_number = tile + 1;
    }
    return cache->series + reader->cell % TILE_CELLS * reader->count;
}

const double *cell_reader_series(CellReader *reader, size_t place, Error *err) {
    if (is_block(reader, place)) {
        return block_series(reader, place, err);
    }
    ColumnCache *cache = &reader->columns[place];
    if (cache->series && !reader->cell_starts) {
        return cache->series;
    }
    RESIZE(cache->series, reader->most_rows);
    for (size_t i = 0; i < reader->count; i++) {
        cache->series[i] = reader->rows[i][place];
    }
    return cache->series;
}

void cell_reader_free(CellReader *reader) {
    for (size_t place = 0; place < reader->collection->width; place++) {
        free(reader->columns[place].slab_rows);
        free(reader->columns[place].slab);
        free(reader->columns[place].series);
    }
    free(reader->columns);
    free(reader->sorted);
    free(reader->cell_starts);
    free(reader->positions);
}
