/*
 * The binary form of a model is a header, and then its four arrays as they are in memory. So a
 * change to Gram, to a slot or to a hash function needs a new version, and a way to read the old
 * one.
 */
#include "runtime/base/diagnostic.h"
#include "runtime/base/save.h"
#include "runtime/ngram/ngram.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1, BYTE_ORDER_MARK = 0x01020304, ARRAY_COUNT = 4 };

typedef struct {
    char title[sizeof BINARY_MODEL_TITLE];
    uint32_t byte_order, version;
    uint32_t order, unit;
    uint32_t gram_count, mask, word_mask, spelling_size;
    uint32_t unused[2];
    uint64_t checksum; /* of the whole file, with 0 here */
} Header;

_Static_assert(sizeof(Header) == 64 && sizeof(Gram) == 32, "the layout is that of version 1");

static void find_sizes(const Header *header, Slice *arrays) {
    arrays[0].length = array_size(header->gram_count, sizeof(Gram));
    arrays[1].length = array_size((uint64_t)header->mask + 1, sizeof(GramSlot));
    arrays[2].length = array_size((uint64_t)header->word_mask + 1, sizeof(WordSlot));
    arrays[3].length = header->spelling_size;
}

static uint64_t checksum_of(Header header, const Slice *arrays) {
    header.checksum = 0;
    uint64_t sum = hash_bytes(&header, sizeof header);
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        sum = hash_mix(sum, hash_bytes(arrays[i].start, arrays[i].length));
    }
    return sum;
}

void ngram_save_binary(const NgramModel *model, const char *path) {
    Header header = {BINARY_MODEL_TITLE, BYTE_ORDER_MARK,  FORMAT_VERSION,
                     model->order,       model->unit,      model->grams.count,
                     model->mask,        model->word_mask, .spelling_size = model->spellings.count};
    Slice arrays[ARRAY_COUNT] = {{(const char *)model->grams.items, 0},
                                 {(const char *)model->slots, 0},
                                 {(const char *)model->word_slots, 0},
                                 {model->spellings.items, 0}};
    find_sizes(&header, arrays);
    header.checksum = checksum_of(header, arrays);
    Arena *scratch = arena_open(arena_context(model->arena));
    if (path_names_gzip(path)) {
        fail(arena_context(scratch), FAILURE_ERROR, NOWHERE,
             "a binary model opens in place, so it cannot be compressed; leave out the .gz");
    }
    Saving *saving = saving_begin(scratch, path);
    saving_add(saving, (Slice){(const char *)&header, sizeof header});
    for (size_t i = 0; i < ARRAY_COUNT; i++) {
        saving_add(saving, arrays[i]);
    }
    saving_finish(saving);
    arena_close(scratch);
}

typedef struct {
    char *bytes; /* NULL unless it is mapped */
    size_t size;
} Mapping;

static void unmap(void *resource) {
    const Mapping *mapping = resource;
    if (mapping->bytes != NULL) {
        munmap(mapping->bytes, mapping->size);
    }
}

/* Maps nothing unless the file has the title. A pipe is not even opened, since that can empty it.
 */
static const Mapping *map_if_binary(Arena *arena, const char *path) {
    Mapping *mapping = arena_new(arena, Mapping);
    arena_defer(arena, unmap, mapping);
    struct stat file;
    char title[sizeof BINARY_MODEL_TITLE];
    const int descriptor =
        stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY) : -1;
    const bool is_binary = descriptor >= 0 && fstat(descriptor, &file) == 0 &&
                           read(descriptor, title, sizeof title) == sizeof title &&
                           memcmp(title, BINARY_MODEL_TITLE, sizeof title) == 0;
    void *bytes =
        is_binary ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_SHARED, descriptor, 0) : NULL;
    const int error = errno;
    close(descriptor);
    if (bytes == MAP_FAILED) {
        fail(arena_context(arena), FAILURE_LIMIT, NOWHERE, "cannot map %s: %s", path,
             strerror(error));
    }
    *mapping = (Mapping){bytes, is_binary ? (size_t)file.st_size : 0};
    return mapping;
}

static bool has_right_checksum(const Header *header, const Slice *arrays) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    (void)header, (void)arrays;
    return true; /* a fuzzer would never get past it */
#else
    return header->checksum == checksum_of(*header, arrays);
#endif
}

/* Returns what is wrong, or NULL. */
static const char *find_arrays(const Mapping *mapping, Slice *arrays) {
    const Header *header = (const Header *)mapping->bytes;
    if (mapping->size < sizeof *header) {
        return "is cut off";
    }
    if (header->byte_order != BYTE_ORDER_MARK) {
        return "was made on another kind of machine; make it again from its ARPA file";
    }
    if (header->version != FORMAT_VERSION) {
        return "has a version that this vlot does not know; a newer vlot can read it";
    }
    if (header->order < 1 || header->order > HIGHEST_ORDER || header->unit >= UNIT_TOTAL) {
        return "is damaged";
    }
    find_sizes(header, arrays);
    size_t used = sizeof *header;
    for (size_t i = 0; i < ARRAY_COUNT; used += arrays[i++].length) {
        if (arrays[i].length > mapping->size - used) {
            return "is cut off";
        }
        arrays[i].start = mapping->bytes + used;
    }
    return used == mapping->size && has_right_checksum(header, arrays) ? NULL : "is damaged";
}

static bool is_sound_root(const Gram *root) {
    return (root->prefix | root->word | root->suffix | root->state | root->length) == 0 &&
           isfinite(root->logprob) && isfinite(root->backoff) && root->estimate == 0;
}

static bool is_sound_gram(const NgramModel *model, uint32_t number) {
    const Gram *grams = model->grams.items;
    const Gram *gram = &grams[number];
    if (gram->prefix >= number || gram->suffix >= number || gram->length > model->order ||
        gram->length != grams[gram->prefix].length + 1 ||
        gram->length != grams[gram->suffix].length + 1 || !(gram->logprob < INFINITY) ||
        !(gram->backoff < INFINITY) || !isfinite(gram->estimate) ||
        (gram->state == number ? gram->length == model->order
                               : gram->state != grams[gram->suffix].state)) {
        return false;
    }
    return gram->length == 1 ? gram->word < model->spellings.count
                             : gram->word < number && grams[gram->word].length == 1;
}

/* A checksum can be forged, so each number that leads into an array is checked too. */
static bool is_sound(const NgramModel *model) {
    const uint32_t count = model->grams.count;
    const Text *spellings = &model->spellings;
    bool is_right = count > model->end && is_sound_root(model->grams.items) &&
                    spellings->count > 0 && spellings->items[spellings->count - 1] == '\0' &&
                    (model->mask & (model->mask + 1)) == 0 &&
                    (model->word_mask & (model->word_mask + 1)) == 0;
    for (uint32_t i = 1; i < count && is_right; i++) {
        is_right = is_sound_gram(model, i) && (i > model->end || model->grams.items[i].length == 1);
    }
    bool has_free_slot = false;
    for (size_t i = 0; i <= model->mask && is_right; i++) {
        is_right = model->slots[i].gram < count;
        has_free_slot |= model->slots[i].gram == EMPTY_GRAM;
    }
    bool has_free_word_slot = false;
    for (size_t i = 0; i <= model->word_mask && is_right; i++) {
        const WordSlot *slot = &model->word_slots[i];
        is_right = slot->gram < count && model->grams.items[slot->gram].length <= 1 &&
                   (uint64_t)slot->start + slot->length < spellings->count;
        has_free_word_slot |= slot->gram == EMPTY_GRAM;
    }
    return is_right && has_free_slot && has_free_word_slot;
}

const NgramModel *ngram_read(Arena *arena, const char *path) {
    Context *context = arena_context(arena);
    /* A mapping does not count against a submission's memory, so that gets ARPA only. */
    const Mapping *mapping = context->readable == NULL ? map_if_binary(arena, path) : NULL;
    if (mapping == NULL || mapping->bytes == NULL) {
        return arpa_read(arena, path);
    }
    Slice arrays[ARRAY_COUNT];
    const char *fault = find_arrays(mapping, arrays);
    if (fault != NULL) {
        fail(context, FAILURE_ERROR, NOWHERE, "the binary model %s %s", path, fault);
    }
    const Header *header = (const Header *)mapping->bytes;
    NgramModel *model = ngram_create(arena, header->order, header->unit);
    model->grams.items = (Gram *)arrays[0].start;
    model->grams.count = header->gram_count;
    model->slots = (GramSlot *)arrays[1].start;
    model->mask = header->mask;
    model->word_slots = (WordSlot *)arrays[2].start;
    model->word_mask = header->word_mask;
    model->spellings = (Text){NULL, (char *)arrays[3].start, header->spelling_size, 0};
    if (!is_sound(model)) {
        fail(context, FAILURE_ERROR, NOWHERE, "the binary model %s is damaged", path);
    }
    return model;
}
