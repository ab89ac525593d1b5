package dev.granary.model.transport;

import dev.granary.model.catalog.Tablespace;
import dev.granary.model.catalog.Tablespaces;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.TablespaceChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds or makes the tablespaces that cargo goes into. */
final class ArrivingSpaces {
    private final Plan plan;
    private final Map<Long, Long> ids = new HashMap<>();
    private final List<Tablespace> opened = new ArrayList<>();

    /** Adds the first changes of the plan, which open the tablespaces for the rest. */
    ArrivingSpaces(Plan plan, Cargo cargo, Renames renames) {
        this.plan = plan;
        cargo.otherTablespaces()
                .forEach((id, name) -> existing(id, name, renames)
                        .filter(other -> !other.readOnly() && !other.offline())
                        .ifPresent(other -> ids.put(id, other.id())));
        for (Tablespace source : cargo.tablespaces()) {
            String name = source.name().name();
            Tablespace target = existing(source.id(), name, renames)
                    .map(this::openedIfEmpty)
                    .orElseGet(() -> created(source, renames.tablespaces().getOrDefault(name, name)));
            if ((source.encryption() == null) != (target.encryption() == null)) {
                throw new GranaryException(
                        ErrorCode.ENCRYPTION_MISMATCH,
                        "Only one of tablespace %s, which arrives, and %s, which is here, is encrypted; rename the one that arrives"
                                .formatted(name, target.name().name()));
            }
            ids.put(source.id(), target.id());
        }
    }

    /** What stays behind, and has no writable namesake here, is replaced by the default tablespace. */
    long idFor(long sourceId) {
        return ids.getOrDefault(sourceId, Tablespace.DEFAULT_ID);
    }

    /** Adds the last changes of the plan. */
    void close() {
        opened.forEach(open -> plan.add(new TablespaceChange.AlterTablespace(open, with(open, true))));
    }

    private Optional<Tablespace> existing(long id, String name, Renames renames) {
        String renamed = renames.tablespaces().get(name);
        return renamed != null
                ? Tablespaces.find(plan.after(), renamed)
                : Tablespaces.find(plan.after(), id).or(() -> Tablespaces.find(plan.after(), name));
    }

    /** Archiving leaves a read-only tablespace empty, and it may take its rows back. */
    private Tablespace openedIfEmpty(Tablespace found) {
        if (found.readOnly() && plan.after().space().of(found.id()).bytes() == 0) {
            Tablespace open = with(found, false);
            plan.add(new TablespaceChange.AlterTablespace(found, open));
            opened.add(open);
        }
        return found;
    }

    private Tablespace created(Tablespace source, String name) {
        Set<String> fileNames = Tablespaces.all(plan.after())
                .flatMap(other -> other.files().stream())
                .map(Tablespace.DataFile::name)
                .collect(Collectors.toCollection(HashSet::new));
        List<Tablespace.DataFile> files = new ArrayList<>();
        for (Tablespace.DataFile file : source.files()) {
            String free = WrittenNames.free(file.name(), fileNames::contains);
            fileNames.add(free);
            files.add(new Tablespace.DataFile(free, file.bytes(), file.nextBytes(), file.maxBytes()));
        }
        Tablespace made = new Tablespace(
                Plan.newId(), Tablespace.nameOf(name), false, false, files, source.compression(), source.encryption());
        plan.add(new TablespaceChange.CreateTablespace(made));
        if (source.readOnly()) {
            opened.add(made);
        }
        return made;
    }

    private static Tablespace with(Tablespace old, boolean readOnly) {
        return new Tablespace(
                old.id(), old.name(), readOnly, old.offline(), old.files(), old.compression(), old.encryption());
    }
}
