package dev.granary.sql.cube;

import dev.granary.model.catalog.Cube;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.ObjectChange;
import dev.granary.sql.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** DDL of cubes. */
public sealed interface CubeStatement extends Statement {
    /**
     * CREATE CUBE, or ALTER CUBE REBUILD.
     *
     * @param lattice of the cube as it is to be, whose views are still to be chosen
     * @param replaced the cube as it was, for a rebuild
     */
    record Build(Lattice lattice, @Nullable Cube replaced) implements CubeStatement {}

    /** The changes that drop a cube and its views. */
    static List<Change> dropping(Cube cube) {
        List<Change> changes = new ArrayList<>(List.of(new ObjectChange.DropObject(cube.namespace(), cube.name())));
        cube.storage().tableIds().forEach(id -> changes.add(new Change.DropTable(id)));
        return changes;
    }
}
