package dev.granary.model.catalog;

import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.cube.CubeDimension;
import dev.granary.model.cube.CubeStorage;
import dev.granary.model.cube.CubeTable;
import dev.granary.model.cube.Measure;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Measures of a table of facts by some dimensions, and the materialized views that store them. */
public record Cube(
        ObjectName name, CubeTable facts, List<CubeDimension> dimensions, List<Measure> measures, CubeStorage storage)
        implements CatalogObject {
    public static Optional<Cube> find(Snapshot snapshot, ObjectName name) {
        return snapshot.object(Namespace.CUBE, name, Cube.class);
    }

    public static Stream<Cube> all(Snapshot snapshot) {
        return snapshot.objects(Namespace.CUBE, Cube.class);
    }

    public static GranaryException missing(ObjectName name) {
        return new GranaryException(ErrorCode.TABLE_NOT_FOUND, "Cube " + name + " does not exist");
    }

    public Cube with(CubeStorage newStorage) {
        return new Cube(name, facts, dimensions, measures, newStorage);
    }

    public Stream<CubeTable> tables() {
        return Stream.concat(
                Stream.of(facts),
                dimensions.stream()
                        .flatMap(dimension -> dimension.joins().stream())
                        .map(CubeDimension.Join::table));
    }

    /** A cube has no privileges of its own: it is known to its owner, and to whoever knows all its tables. */
    public boolean isKnownTo(Rights reader, Snapshot snapshot) {
        return name.schema().equals(reader.user())
                || tables().allMatch(table -> Securable.named(snapshot, table.name())
                        .filter(reader::sees)
                        .isPresent());
    }

    @Override
    public Namespace namespace() {
        return Namespace.CUBE;
    }
}
