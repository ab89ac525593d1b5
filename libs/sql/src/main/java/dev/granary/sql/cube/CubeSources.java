package dev.granary.sql.cube;

import dev.granary.model.catalog.Cube;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.cube.Measure;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.bind.TextBinder;
import dev.granary.sql.bind.TextBinder.Bound;
import dev.granary.sql.forecast.ForecastBinder;
import dev.granary.sql.grammar.OracleSqlParser.AllocationContext;
import dev.granary.sql.grammar.OracleSqlParser.CubeCellsContext;
import dev.granary.sql.grammar.OracleSqlParser.CubeSourceContext;
import dev.granary.sql.grammar.OracleSqlParser.ForecastingContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.parse.Syntax;
import java.util.Set;
import java.util.function.Supplier;

/** Binds CUBE_TABLE, CUBE_ALLOCATE and FORECAST. The first two read a cube's tables with the reader's own privileges and policies. */
public final class CubeSources {
    private static final Set<ErrorCode> OF_DEFINITION = Set.of(
            ErrorCode.TABLE_NOT_FOUND,
            ErrorCode.INVALID_IDENTIFIER,
            ErrorCode.AMBIGUOUS_COLUMN,
            ErrorCode.INVALID_DEFINITION);

    private CubeSources() {}

    public static Bound bind(CubeSourceContext source, TextBinder binder) {
        return Syntax.at(source.start, () -> {
            if (source instanceof CubeCellsContext cells) {
                return new CubeCells(cube(cells.qualifiedName(), binder), cells).bind(binder);
            } else if (source instanceof AllocationContext allocation) {
                return Allocation.bind(cube(allocation.qualifiedName(), binder), allocation, binder);
            }
            return ForecastBinder.bind((ForecastingContext) source, binder);
        });
    }

    static Measure measure(Cube cube, IdentifierContext written) {
        String name = Syntax.name(written);
        return cube.measures().stream()
                .filter(measure -> measure.name().equals(name))
                .findFirst()
                .orElseThrow(() -> Syntax.error(
                        written, ErrorCode.INVALID_IDENTIFIER, "Cube " + cube.name() + " has no measure " + name));
    }

    /** Runs a step that binds a cube's own text, whose tables may have changed since it was written. */
    static <T> T whileValid(Cube cube, Supplier<T> step) {
        try {
            return step.get();
        } catch (GranaryException failure) {
            throw OF_DEFINITION.contains(failure.code())
                    ? new GranaryException(
                            ErrorCode.INVALID_VIEW,
                            "Cube " + cube.name() + " is no longer valid: " + failure.getMessage(),
                            failure)
                    : failure;
        }
    }

    private static Cube cube(QualifiedNameContext written, TextBinder binder) {
        ObjectName name = binder.name(written);
        Cube cube = Cube.find(binder.snapshot(), name)
                .filter(found -> found.isKnownTo(binder.rights(), binder.snapshot()))
                .orElseThrow(() -> Cube.missing(name).at(Syntax.position(written.start)));
        binder.dependOn(cube);
        return cube;
    }
}
