package dev.granary.model.transport;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.security.Governor;
import dev.granary.model.security.Rights;
import java.util.List;
import java.util.stream.Stream;

/** Keeps transport from being a way round policies and protected schemas, since cargo takes neither along. */
public final class CargoRights {
    private final Snapshot snapshot;
    private final Rights user;

    public CargoRights(Snapshot snapshot, String user) {
        this.snapshot = snapshot;
        this.user = new Rights(snapshot, user);
    }

    public Cargo toExport(Cargo cargo) {
        cargo.tables().forEach(item -> user.requireToCopy(item.definition()));
        return cargo;
    }

    public Cargo toImport(Cargo cargo, Renames renames) {
        for (Cargo.Item item : cargo.tables()) {
            ObjectName name = renames.of(item.definition());
            user.refuseProtected(name.schema());
            snapshot.table(name).ifPresent(table -> user.requireToCopy(table.definition()));
        }
        return cargo;
    }

    /** Rows may always go back into their own table, or into their own schema while that is protected. */
    public Cargo toRecover(Cargo cargo, Snapshot past, Renames renames) {
        for (Cargo.Item item : cargo.tables()) {
            TableDefinition source = item.definition();
            String schema = source.name().schema();
            ObjectName name = renames.of(source);
            boolean back = snapshot.table(name)
                    .filter(table -> table.definition().id() == source.id())
                    .isPresent();
            if (back || (name.schema().equals(schema) && Rights.isProtected(snapshot, schema))) {
                continue;
            } else if (!schema.equals(user.user())
                    && (Rights.isProtected(past, schema) || Rights.isProtected(snapshot, schema))) {
                throw Rights.protects(schema);
            }
            user.refuseProtected(name.schema());
            for (Snapshot when : List.of(past, snapshot)) {
                Stream<TableDefinition> known =
                        Stream.concat(Stream.of(source), when.table(source.name()).map(Table::definition).stream());
                if (known.flatMap(table -> Governor.of(when, table).stream()).anyMatch(user::isBoundBy)) {
                    throw user.isRestrictedIn(source.name());
                }
            }
        }
        return cargo;
    }
}
