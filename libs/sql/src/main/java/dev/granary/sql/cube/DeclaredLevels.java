package dev.granary.sql.cube;

import static dev.granary.sql.system.Spelling.quoted;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.granary.model.catalog.CatalogObject;
import dev.granary.model.catalog.Dimension;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.cube.CubeDimension.Level;
import dev.granary.model.cube.CubeTable;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.sql.bind.TextBinder;
import dev.granary.sql.grammar.OracleSqlParser.ColumnNamesContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateDimensionContext;
import dev.granary.sql.grammar.OracleSqlParser.CubeDimensionContext;
import dev.granary.sql.grammar.OracleSqlParser.DefineViewContext;
import dev.granary.sql.grammar.OracleSqlParser.DimensionHierarchyContext;
import dev.granary.sql.grammar.OracleSqlParser.DimensionLevelContext;
import dev.granary.sql.grammar.OracleSqlParser.DimensionPartsContext;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.parse.Syntax;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Copies the levels of a hierarchy of CREATE DIMENSION.
 *
 * @param tables those that the cube's dimension can use
 */
record DeclaredLevels(TextBinder owner, List<CubeTable> tables) {
    /** From the top down. */
    List<Level> of(CubeDimensionContext written) {
        ObjectName name = owner.name(written.qualifiedName());
        Dimension dimension = owner.snapshot()
                .object(CatalogObject.Namespace.DIMENSION, name, Dimension.class)
                .filter(found -> name.schema().equals(owner.rights().user())
                        || owner.rights().has(SystemPrivilege.CREATE_ANY_DIMENSION))
                .orElseThrow(() -> Syntax.error(
                        written.qualifiedName(),
                        ErrorCode.DIMENSION_NOT_FOUND,
                        "Dimension " + name + " does not exist; create it, or list the levels after HIERARCHY"));
        DefineViewContext declared =
                (DefineViewContext) SqlParser.statement(SqlText.of("CREATE DIMENSION d " + dimension.sql()));
        DimensionPartsContext parts = ((CreateDimensionContext) declared.viewStatement()).dimensionParts();
        Map<String, DimensionLevelContext> levels =
                Maps.uniqueIndex(parts.dimensionLevel(), level -> Syntax.name(level.identifier()));
        return Lists.reverse(chain(parts, written)).stream()
                .map(level -> new Level(
                        level,
                        column(level, Objects.requireNonNull(levels.get(level)).columnNames(), written),
                        null))
                .toList();
    }

    private static List<String> chain(DimensionPartsContext parts, CubeDimensionContext written) {
        String wanted = written.hierarchy == null ? null : Syntax.name(written.hierarchy);
        List<DimensionHierarchyContext> found = parts.dimensionHierarchy().stream()
                .filter(hierarchy ->
                        wanted == null || Syntax.name(hierarchy.identifier(0)).equals(wanted))
                .toList();
        if (found.size() == 1) {
            return Syntax.names(found.get(0).levels);
        } else if (wanted == null && parts.dimensionLevel().size() == 1) {
            return List.of(Syntax.name(parts.dimensionLevel(0).identifier()));
        }
        throw CubeDefinition.invalid(
                written,
                wanted == null
                        ? "Name one of the dimension's hierarchies after HIERARCHY, or list the levels there"
                        : "The dimension has no single hierarchy called " + wanted);
    }

    private String column(String level, ColumnNamesContext columns, CubeDimensionContext written) {
        if (columns.qualifiedName().size() > 1) {
            throw CubeDefinition.invalid(
                    written, "Level " + level + " has several columns; list the levels after HIERARCHY");
        }
        List<String> parts = Syntax.names(columns.qualifiedName(0).identifier());
        String table = parts.get(parts.size() - 2);
        return tables.stream()
                .filter(own -> own.name().name().equals(table)
                        && (parts.size() == 2 || own.name().schema().equals(parts.get(0))))
                .map(own -> quoted(own.alias()) + "." + quoted(Iterables.getLast(parts)))
                .findFirst()
                .orElseThrow(() -> CubeDefinition.invalid(
                        written, "Level " + level + " is in " + table + ", which needs a JOIN here"));
    }
}
