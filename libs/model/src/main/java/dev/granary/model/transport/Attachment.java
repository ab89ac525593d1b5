package dev.granary.model.transport;

import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.SpaceRules;
import dev.granary.model.catalog.Table;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.ReplaceKeys;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Plans the one commit that gives a warehouse some cargo. It replaces no row, and rewrites none. */
public final class Attachment {
    private Attachment() {}

    /** The cargo's segments must already have the ids that they are to keep. */
    public static Plan plan(Snapshot target, Cargo cargo, Renames renames) {
        renames.requireFoundIn(cargo);
        Plan plan = new Plan(target);
        ArrivingSpaces spaces = new ArrivingSpaces(plan, cargo, renames);
        KeyRing own = KeyRing.of(target);
        KeyRing all = own.adopting(Objects.requireNonNullElse(cargo.keys(), KeyRing.EMPTY));
        if (!all.equals(own)) {
            plan.add(new ReplaceKeys(own, all));
            plan.note(
                    "The rows are encrypted. To be read, they need the master key of their warehouse in this one's key file");
        }
        List<Cargo.Item> fresh = new ArrayList<>();
        Set<ObjectName> names = new HashSet<>();
        for (Cargo.Item source : cargo.tables()) {
            Cargo.Item item = new Cargo.Item(
                    Relocation.of(source.definition(), spaces::idFor),
                    source.whole(),
                    source.leaves(),
                    source.counts());
            ObjectName name = renames.of(item.definition());
            if (!target.users().containsKey(name.schema())) {
                throw new GranaryException(
                        ErrorCode.INVALID_IDENTIFIER,
                        "There is no schema %s for table %s".formatted(name.schema(), name));
            } else if (!names.add(name)) {
                throw new GranaryException(ErrorCode.NAME_IN_USE, "Two tables would be called " + name);
            }
            Table existing = target.table(name).orElse(null);
            // A whole table goes back into itself, as after TRUNCATE, but into no other.
            if (existing != null
                    && (!item.whole()
                            || existing.definition().id() == item.definition().id())) {
                new Refill(plan, item, existing).run();
            } else if (target.isNameInUse(name)) {
                throw new GranaryException(
                        ErrorCode.NAME_IN_USE,
                        "The name %s is already in use; rename the table that arrives".formatted(name));
            } else {
                fresh.add(item);
            }
        }
        new NewTables(plan, fresh, renames).create(cargo.sequences());
        spaces.close();
        try {
            SpaceRules.check(target, plan.changes());
        } catch (GranaryException refused) {
            throw refused.code() != ErrorCode.CONCURRENT_CHANGE
                    ? refused
                    : new GranaryException(
                            ErrorCode.ENCRYPTION_MISMATCH,
                            "The rows are not encrypted, but their table now is. Rename the table that arrives, and copy its rows with SQL",
                            refused);
        }
        return plan;
    }
}
