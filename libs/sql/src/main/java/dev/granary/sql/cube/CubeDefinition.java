package dev.granary.sql.cube;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Enums;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.granary.model.catalog.Cube;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.cube.CalendarUnit;
import dev.granary.model.cube.CubeDimension;
import dev.granary.model.cube.CubeDimension.Level;
import dev.granary.model.cube.CubeStorage;
import dev.granary.model.cube.CubeTable;
import dev.granary.model.cube.Measure;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.bind.TextBinder;
import dev.granary.sql.bind.TextBinder.Bound;
import dev.granary.sql.grammar.OracleSqlParser.AliasedContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateCubeContext;
import dev.granary.sql.grammar.OracleSqlParser.CubeDimensionContext;
import dev.granary.sql.grammar.OracleSqlParser.CubeJoinContext;
import dev.granary.sql.grammar.OracleSqlParser.CubeTableContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.grammar.OracleSqlParser.WindowContext;
import dev.granary.sql.mview.GroupedQuery;
import dev.granary.sql.optimize.FlatQuery;
import dev.granary.sql.parse.Syntax;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.Trees;

/** Reads the dimensions and measures of a CREATE CUBE, and checks each where it is written. */
final class CubeDefinition {
    private static final int MAX_DIMENSIONS = 12;
    private static final int MAX_LEVELS = 12;
    private static final int MAX_JOINS = 32;
    private static final int MAX_MEASURES = 100;
    private static final int MAX_LENGTH = 100_000;

    private final TextBinder owner;
    private final CreateCubeContext statement;
    private final CubeTable facts;
    private final Set<String> columnNames = new HashSet<>();
    private final Map<String, CubeDimension.Join> joinsByAlias = new LinkedHashMap<>();

    CubeDefinition(TextBinder owner, CreateCubeContext statement) {
        requireAtMost(
                MAX_LENGTH,
                statement.stop.getStopIndex() - statement.start.getStartIndex(),
                "characters in its definition",
                statement);
        requireAtMost(MAX_DIMENSIONS, statement.cubeDimension().size(), "dimensions", statement);
        requireAtMost(MAX_MEASURES, statement.aliased().size(), "measures", statement);
        for (Object node : Trees.getDescendants(statement)) {
            if (node instanceof QueryContext || node instanceof WindowContext) {
                throw invalid((ParserRuleContext) node, "A cube cannot use a sub-query or an analytic function");
            }
        }
        this.owner = owner;
        this.statement = statement;
        this.facts = table(statement.cubeTable());
    }

    Cube cube(ObjectName name, CubeStorage storage) {
        Map<String, CubeDimension> dimensions = new LinkedHashMap<>();
        for (CubeDimensionContext written : statement.cubeDimension()) {
            CubeDimension dimension = Syntax.at(written.start, () -> dimension(written));
            if (dimensions.put(dimension.name(), dimension) != null) {
                throw invalid(written, "Two dimensions are called " + dimension.name());
            }
        }
        List<Measure> measures = statement.aliased().stream().map(this::measure).toList();
        Cube cube = new Cube(name, facts, List.copyOf(dimensions.values()), measures, storage);
        // A name that is clear within its own dimension may not be beside the others.
        List<String> levels = dimensions.values().stream()
                .flatMap(dimension -> dimension.levels().stream())
                .map(Level::sql)
                .toList();
        bind(
                "SELECT " + measures.stream().map(Measure::sql).collect(joining(", "))
                        + CubeText.from(cube, cube.dimensions()) + CubeText.clause("GROUP BY", levels),
                statement);
        return cube;
    }

    private CubeDimension dimension(CubeDimensionContext written) {
        List<CubeDimension.Join> joins =
                written.cubeJoin().stream().map(this::join).toList();
        String from = " FROM " + CubeText.table(facts) + CubeText.joins(joins.stream());
        bind("SELECT 1" + from, written);
        String date = written.date == null ? null : Syntax.source(written.date);
        List<Level> levels;
        if (date != null) {
            if (!bind("SELECT " + date + from, written.date).types().get(0).isDatetime()) {
                throw Syntax.error(written.date, ErrorCode.TYPE_MISMATCH, "TIME needs a DATE or a TIMESTAMP");
            }
            levels = periods(written, date);
        } else if (written.aliased().isEmpty()) {
            levels = new DeclaredLevels(
                            owner,
                            FlatQuery.concat(
                                    joins.stream()
                                            .map(CubeDimension.Join::table)
                                            .toList(),
                                    List.of(facts)))
                    .of(written);
        } else {
            levels = Lists.reverse(written.aliased()).stream()
                    .map(level -> new Level(nameOf(level), Syntax.source(level.expression()), null))
                    .toList();
        }
        requireAtMost(MAX_LEVELS, levels.size(), "levels in a dimension", written);
        for (int i = 0; i < levels.size(); i++) {
            Level level = levels.get(i);
            ParserRuleContext where = written.aliased().isEmpty() ? written : written.aliased(levels.size() - 1 - i);
            claim(level.name(), where);
            GroupedQuery query =
                    GroupedQuery.of(bind("SELECT " + level.sql() + from, where).rel());
            if (query.keys() != null
                    || !readsOnlyTables(query)
                    || Expressions.isFixed(query.outputs().get(0))) {
                throw invalid(where, "Level " + level.name() + " must be computed from the columns of one row");
            }
        }
        return new CubeDimension(
                Syntax.name(Iterables.getLast(written.qualifiedName().identifier())), joins, date, levels);
    }

    private static List<Level> periods(CubeDimensionContext written, String date) {
        if (written.hierarchy != null) {
            throw invalid(written.hierarchy, "Write the levels of TIME out, as in HIERARCHY (MONTH CHILD OF YEAR)");
        } else if (written.aliased().isEmpty()) {
            return Stream.of(CalendarUnit.values())
                    .map(unit -> new Level(unit.name(), CubeText.startOf(unit, date), unit))
                    .toList();
        }
        List<Level> levels = new ArrayList<>();
        CalendarUnit above = null;
        for (AliasedContext level : Lists.reverse(written.aliased())) {
            CalendarUnit unit = Enums.getIfPresent(
                            CalendarUnit.class, level.expression().getText().toUpperCase(Locale.ROOT))
                    .orNull();
            if (unit == null || (above != null && unit.compareTo(above) <= 0)) {
                throw invalid(level, "The levels of TIME are some of DAY, MONTH, QUARTER and YEAR, in that order");
            }
            above = unit;
            levels.add(new Level(nameOf(level), CubeText.startOf(unit, date), unit));
        }
        return levels;
    }

    private CubeDimension.Join join(CubeJoinContext written) {
        CubeDimension.Join join =
                new CubeDimension.Join(table(written.cubeTable()), Syntax.source(written.expression()));
        String alias = join.table().alias();
        if (alias.equals(facts.alias())
                || !joinsByAlias.computeIfAbsent(alias, absent -> join).equals(join)) {
            throw invalid(written, "Two tables are called " + alias + "; give one an alias, or write both joins alike");
        }
        requireAtMost(MAX_JOINS, joinsByAlias.size(), "joins", written);
        return join;
    }

    private Measure measure(AliasedContext written) {
        Measure measure = new Measure(nameOf(written), Syntax.source(written.expression()));
        claim(measure.name(), written);
        Bound rows = bind("SELECT " + measure.sql() + " FROM " + CubeText.table(facts), written);
        GroupedQuery query = GroupedQuery.of(rows.rel());
        if (query.keys() == null) {
            throw invalid(written, "Measure " + measure.name() + " needs an aggregate, such as SUM");
        } else if (!readsOnlyTables(query)) {
            throw invalid(
                    written,
                    "Measure " + measure.name() + " must aggregate what is computed from the columns of one row");
        } else if (!rows.types().get(0).isNumeric()) {
            throw Syntax.error(written, ErrorCode.TYPE_MISMATCH, "Measure " + measure.name() + " must be a number");
        }
        return measure;
    }

    /** False where it uses ROWNUM, which would differ from one view to the next. */
    private static boolean readsOnlyTables(GroupedQuery query) {
        return query.flat().atoms().stream().allMatch(Scan.class::isInstance);
    }

    private CubeTable table(CubeTableContext written) {
        return new CubeTable(
                owner.table(written.qualifiedName()).name(),
                Syntax.name(
                        written.tableAlias() != null
                                ? written.tableAlias().aliasName()
                                : Iterables.getLast(written.qualifiedName().identifier())));
    }

    private Bound bind(String sql, ParserRuleContext where) {
        return Syntax.at(where.start, () -> {
            Bound rows = owner.query(sql, Map.of());
            rows.types().forEach(SqlType::requireStorable);
            owner.volatilityOf(rows).ifPresent(cause -> {
                throw invalid(where, "A cube cannot depend on " + cause);
            });
            return rows;
        });
    }

    private void claim(String name, ParserRuleContext where) {
        if (!columnNames.add(name)) {
            throw Syntax.error(where, ErrorCode.DUPLICATE_COLUMN, "Two levels or measures are called " + name);
        }
    }

    /** Its alias, or else the name of the column that it is. */
    private static String nameOf(AliasedContext item) {
        if (item.identifier() != null) {
            return Syntax.name(item.identifier());
        }
        ParseTree node = item.expression();
        while (node.getChildCount() == 1 && !(node instanceof QualifiedNameContext)) {
            node = node.getChild(0);
        }
        if (node instanceof QualifiedNameContext column) {
            return Syntax.name(Iterables.getLast(column.identifier()));
        }
        throw invalid(item, "Give this expression a name with AS");
    }

    private static void requireAtMost(int limit, int count, String what, ParserRuleContext where) {
        if (count > limit) {
            throw Syntax.error(where, ErrorCode.LIMIT_EXCEEDED, "A cube may have at most " + limit + " " + what);
        }
    }

    static GranaryException invalid(ParserRuleContext where, String message) {
        return Syntax.error(where, ErrorCode.INVALID_DEFINITION, message);
    }
}
