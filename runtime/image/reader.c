#include "runtime/base/diagnostic.h"
#include "runtime/base/inputs.h"
#include "runtime/base/source.h"
#include "runtime/image/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct Image {
    int descriptor;
    ImageHeader *header; /* where the file is mapped; NULL until it is */
    size_t size;
    bool has_own_symbols; /* the context has taken them */
};

static uint32_t *offsets_in(const Image *image, Offsets offsets) {
    return (uint32_t *)((char *)image->header + offsets.first);
}

static void *place_in(const Image *image, Offsets offsets, uint32_t number) {
    return (char *)image->header + offsets_in(image, offsets)[number];
}

void move_pointers(char *bytes, uintptr_t distance) {
    const Offsets pointers = ((const ImageHeader *)bytes)->pointers;
    const uint32_t *places = (const uint32_t *)(bytes + pointers.first);
    for (uint32_t i = 0; i < pointers.count && distance != 0; i++) {
        *(uintptr_t *)(bytes + places[i]) += distance;
    }
}

static void release(void *resource) {
    const Image *image = resource;
    for (uint32_t i = 0; image->header != NULL && i < image->header->regexes.count; i++) {
        regex_release(place_in(image, image->header->regexes, i));
    }
    if (image->header != NULL) {
        munmap(image->header, image->size);
    }
    if (image->descriptor >= 0) {
        close(image->descriptor);
    }
}

/* Returns what is wrong with the file, or NULL. */
static const char *find_fault(Arena *scratch, const Image *image) {
    ImageHeader header;
    if (pread(image->descriptor, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.title, IMAGE_TITLE, sizeof IMAGE_TITLE) != 0) {
        return "is not an image of a grammar";
    }
    if (strncmp(header.version, PACKAGE_VERSION, sizeof header.version) != 0 ||
        header.layout != image_layout()) {
        return "is an image for another version of vlot";
    }
    char *block = arena_allocate(scratch, IMAGE_BLOCK);
    uint64_t checksum = 0;
    ssize_t length;
    for (off_t at = CHECKED_FROM; (length = pread(image->descriptor, block, IMAGE_BLOCK, at)) > 0;
         at += length) {
        checksum = hash_mix(checksum, hash_bytes(block, (size_t)length));
    }
    return header.size != image->size || header.checksum != checksum
               ? "is damaged, or was cut short"
               : NULL;
}

static void take_symbols(Context *context, const Interner *names) {
    Interner *own = context->symbols;
    own->entries.count = 0;
    vector_reserve(own->arena, &own->entries, names->entries.count + names->entries.count / 4);
    memcpy(own->entries.items, names->entries.items, names->entries.count * sizeof(Interned));
    own->entries.count = names->entries.count;
    own->slots = arena_copy(own->arena, names->slots, names->capacity * sizeof *names->slots);
    own->capacity = names->capacity;
}

Image *image_open(Arena *arena, const char *path) {
    Context *context = arena_context(arena);
    if (context->readable != NULL) { /* its pointers could lead anywhere */
        fail(context, FAILURE_ERROR, NOWHERE,
             "%s is an image; a submission must have the grammar itself", path);
    }
    inputs_note(context, path);
    Image *image = arena_new(arena, Image);
    image->descriptor = -1;
    arena_defer(arena, release, image);
    struct stat file;
    image->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (image->descriptor < 0 || fstat(image->descriptor, &file) != 0) {
        fail(context, FAILURE_ERROR, NOWHERE, "cannot read %s: %s", path, strerror(errno));
    }
    image->size = (size_t)file.st_size;
    const char *fault = find_fault(arena, image);
    if (fault != NULL) {
        fail(context, FAILURE_ERROR, NOWHERE, "%s %s; vlot compile makes a new one", path, fault);
    }
    void *wanted = (void *)IMAGE_ADDRESS; /* NOLINT(performance-no-int-to-ptr) */
    void *bytes =
        mmap(wanted, image->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, image->descriptor, 0);
    if (bytes == MAP_FAILED) {
        fail(context, FAILURE_LIMIT, NOWHERE, "cannot map %s: %s", path, strerror(errno));
    }
    image->header = bytes;
    move_pointers(bytes, (uintptr_t)bytes - IMAGE_ADDRESS);
    for (uint32_t i = 0; i < image->header->regexes.count; i++) {
        ((Regex *)place_in(image, image->header->regexes, i))->context = context;
    }
    image->has_own_symbols = symbol_count(context) == FIRST_FREE_SYMBOL;
    if (image->has_own_symbols) {
        take_symbols(context, &image->header->names);
    }
    return image;
}

static Symbol renumbered(Context *context, const Image *image, Symbol symbol) {
    const Interned *name = &image->header->names.entries.items[symbol];
    return symbol_intern(context, name->data, name->size);
}

static void renumber_symbols(Context *context, const Image *image) {
    const ImageHeader *header = image->header;
    for (uint32_t i = 0; i < header->symbols.count; i++) {
        Symbol *symbol = place_in(image, header->symbols, i);
        *symbol = renumbered(context, image, *symbol);
    }
    for (uint32_t i = 0; i < header->terms.count; i++) {
        Term *term = place_in(image, header->terms, i);
        for (Term *node = term; node < term_after(term); node++) {
            node->symbol = renumbered(context, image, node->symbol);
        }
    }
    Grammar *declared = header->declared;
    declared->ready_types = NULL;
    numbers_make_set(declared->head_features.items, declared->head_features.count);
}

/* A grammar's vectors must be able to grow. */
#define MOVE_ITEMS(vector)                                                                         \
    ((vector).items =                                                                              \
         arena_copy(arena, (const void *)(vector).items, (vector).count * sizeof *(vector).items), \
     (vector).capacity = (vector).count)

CompiledGrammar *image_load(Image *image, Grammar *grammar) {
    Arena *arena = grammar->arena;
    if (!image->has_own_symbols) {
        renumber_symbols(arena_context(arena), image);
    }
    *grammar = *image->header->declared;
    grammar->arena = grammar->used_names.arena = grammar->replaced.arena =
        grammar->shared_terms.arena = arena;
    MOVE_ITEMS(grammar->rules);
    MOVE_ITEMS(grammar->sorts);
    MOVE_ITEMS(grammar->defaults);
    MOVE_ITEMS(grammar->types);
    MOVE_ITEMS(grammar->settings);
    MOVE_ITEMS(grammar->head_features);
    if (!image->has_own_symbols) {
        return NULL;
    }
    CompiledGrammar *compiled = image->header->compiled;
    assert(compiled != NULL);
    Shelf *memos = shelf_create(arena);
    for (CompiledGrammar *own = compiled; own != NULL; own = own->restricted) {
        own->source = grammar;
        own->memos = memos;
    }
    if (compiled->quick_check.tests != NULL) {
        type_tests_add_rows(arena, compiled->quick_check.tests);
    }
    return compiled;
}
