package dev.granary.sql.cube;

import dev.granary.model.catalog.Cube;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Tablespaces;
import dev.granary.model.cube.CubeStorage;
import dev.granary.model.error.ErrorCode;
import dev.granary.sql.bind.TextBinder;
import dev.granary.sql.grammar.OracleSqlBaseVisitor;
import dev.granary.sql.grammar.OracleSqlParser.CreateCubeContext;
import dev.granary.sql.grammar.OracleSqlParser.CubeOptionContext;
import dev.granary.sql.grammar.OracleSqlParser.DropCubeContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.RebuildCubeContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Statement;
import java.util.List;

/** Binds CREATE, ALTER and DROP CUBE. */
public final class CubeBinder extends OracleSqlBaseVisitor<Statement> {
    /** It leaves room for the names of its views. */
    private static final int MAX_NAME_LENGTH = Syntax.MAX_NAME_LENGTH - 8;

    private static final Statement NOTHING = new Statement.Define(List.of());

    private final TextBinder binder;
    private final Snapshot snapshot;

    public CubeBinder(TextBinder binder) {
        this.binder = binder;
        this.snapshot = binder.snapshot();
    }

    @Override
    public Statement visitCreateCube(CreateCubeContext node) {
        ObjectName name = binder.newName(node.qualifiedName());
        if (Cube.find(snapshot, name).isPresent()) {
            if (node.IF() != null) {
                return NOTHING;
            }
            throw Syntax.error(node.qualifiedName(), ErrorCode.NAME_IN_USE, "The name " + name + " is already in use");
        } else if (name.name().length() > MAX_NAME_LENGTH) {
            throw Syntax.error(
                    node.qualifiedName(),
                    ErrorCode.INVALID_IDENTIFIER,
                    "A cube's name may have at most " + MAX_NAME_LENGTH + " characters");
        }
        CubeStorage storage = storage(CubeStorage.USUAL, node.cubeOption());
        return binder.asOwner(
                name.schema(),
                owner -> new CubeStatement.Build(
                        new Lattice(new CubeDefinition(owner, node).cube(name, storage), owner), null));
    }

    @Override
    public Statement visitRebuildCube(RebuildCubeContext node) {
        Cube old = require(node.qualifiedName());
        Cube cube = old.with(storage(old.storage(), node.cubeOption()));
        return binder.asOwner(
                cube.name().schema(),
                owner -> new CubeStatement.Build(CubeSources.whileValid(cube, () -> new Lattice(cube, owner)), old));
    }

    @Override
    public Statement visitDropCube(DropCubeContext node) {
        return node.IF() != null
                        && Cube.find(snapshot, binder.name(node.qualifiedName()))
                                .isEmpty()
                ? NOTHING
                : new Statement.Define(CubeStatement.dropping(require(node.qualifiedName())));
    }

    private Cube require(QualifiedNameContext written) {
        ObjectName name = binder.name(written);
        return Cube.find(snapshot, name).orElseThrow(() -> Cube.missing(name).at(Syntax.position(written.start)));
    }

    private CubeStorage storage(CubeStorage old, List<CubeOptionContext> options) {
        int maxViews = old.maxViews();
        boolean onCommit = old.onCommit();
        Long tablespaceId = old.tablespaceId();
        for (CubeOptionContext option : options) {
            if (option.STORE() != null) {
                maxViews = Syntax.integer(
                        option.NUMBER_LITERAL().getSymbol(), 0, CubeStorage.MAX_VIEWS, "The number of views");
            } else if (option.REFRESH() != null) {
                onCommit = option.COMMIT() != null;
            } else {
                tablespaceId = Syntax.at(
                                option.stop, () -> Tablespaces.named(snapshot, Syntax.name(option.identifier())))
                        .id();
            }
        }
        return new CubeStorage(maxViews, onCommit, tablespaceId, List.of());
    }
}
