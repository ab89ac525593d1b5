package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.type.SqlType;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The signature of a table function, whose class lies in a jar on each coordinator.
 *
 * @param parameters with a null type for the one that is a cursor, if any
 */
public record DeclaredFunction(ObjectName name, List<Field> parameters, List<Field> columns, String className)
        implements CatalogObject {
    public record Field(String name, @Nullable SqlType type) {}

    public DeclaredFunction {
        parameters = List.copyOf(parameters);
        columns = List.copyOf(columns);
    }

    public static Optional<DeclaredFunction> find(Snapshot snapshot, ObjectName name) {
        return snapshot.object(Namespace.RELATION, name, DeclaredFunction.class);
    }

    @Override
    public Namespace namespace() {
        return Namespace.RELATION;
    }

    public List<SqlType> columnTypes() {
        return columns.stream()
                .map(column -> Objects.requireNonNull(column.type()))
                .toList();
    }

    public DeclaredFunction named(ObjectName other) {
        return new DeclaredFunction(other, parameters, columns, className);
    }
}
