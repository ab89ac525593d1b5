package dev.granary.sql.forecast;

import static dev.granary.sql.system.Spelling.quoted;

import com.google.common.base.Enums;
import com.google.common.primitives.Doubles;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.bind.TextBinder;
import dev.granary.sql.bind.TextBinder.Bound;
import dev.granary.sql.grammar.OracleSqlParser.ForecastingContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.optimize.FlatQuery;
import dev.granary.sql.parse.Hints;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.QueryPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/** Binds FORECAST. Its history is a query of its own, which the coordinator runs first. */
public final class ForecastBinder {
    private static final double USUAL_CONFIDENCE = 0.95;

    private final ForecastingContext node;
    private final Bound given;
    private final List<String> items = new ArrayList<>();
    private final List<String> names = new ArrayList<>();

    private ForecastBinder(ForecastingContext node, Bound given) {
        this.node = node;
        this.given = given;
    }

    public static Bound bind(ForecastingContext node, TextBinder binder) {
        if (binder.isStoredForAll()) {
            // Nothing would know which tables the rows came from, and so whose policies they are under.
            throw Syntax.error(
                    node,
                    ErrorCode.NOT_SUPPORTED,
                    "A materialized view or a policy cannot use FORECAST; store its rows in a table");
        }
        Bound given = binder.query(node.query());
        if (Relations.isCorrelated(given.rel())) {
            throw Syntax.error(
                    node.query(),
                    ErrorCode.NOT_SUPPORTED,
                    "The history of a FORECAST cannot use the rows of a query around it; use PARTITION BY");
        }
        return new ForecastBinder(node, given).bind(binder);
    }

    private Bound bind(TextBinder binder) {
        List<IdentifierContext> keys =
                node.levelList() == null ? List.of() : node.levelList().identifier();
        keys.forEach(key ->
                add(key, "%s", type -> !type.isInterval() && !type.isZoned(), "of a type that a table can hold"));
        Step step = step();
        if (step == Step.NUMBER) {
            add(
                    node.period,
                    "%s",
                    type -> type.kind() == SqlType.Kind.NUMBER,
                    "a NUMBER, or a date with EVERY after it");
        } else {
            add(node.period, "%s", SqlType::isDatetime, "a date, since EVERY follows it");
        }
        List<IdentifierContext> regressors = node.identifierList() == null
                ? List.of()
                : node.identifierList().identifier();
        FlatQuery.concat(List.of(node.measure), regressors)
                .forEach(value -> add(value, "TO_BINARY_DOUBLE(%s)", SqlType::isNumeric, "a number"));
        List<String> result =
                FlatQuery.concat(names.subList(0, keys.size() + 2), List.of("LOWER_BOUND", "UPPER_BOUND", "METHOD"));
        if (Set.copyOf(result).size() < result.size() || Set.copyOf(names).size() < names.size()) {
            throw Syntax.error(
                    node,
                    ErrorCode.DUPLICATE_COLUMN,
                    "FORECAST must name each column once, and none LOWER_BOUND, UPPER_BOUND or METHOD");
        }
        Bound history = binder.query(
                "SELECT %s FROM given FETCH FIRST %d ROWS ONLY"
                        .formatted(String.join(", ", items), Forecast.MAX_ROWS + 1),
                Map.of("GIVEN", given));
        Forecast forecast = new Forecast(
                new QueryPlan(history.rel(), names, hints()), keys.size(), step, settings(regressors.size()));
        return new Bound(new Supplied(forecast), result);
    }

    private Step step() {
        if (node.unit == null) {
            return Step.NUMBER;
        }
        return Enums.getIfPresent(Step.class, Syntax.name(node.unit))
                .toJavaUtil()
                .filter(step -> step != Step.NUMBER)
                .orElseThrow(() -> Syntax.error(
                        node.unit, ErrorCode.INVALID_ARGUMENT, "EVERY takes DAY, WEEK, MONTH, QUARTER or YEAR"));
    }

    private Forecast.Settings settings(int regressors) {
        String method = node.method == null ? "SMOOTHING" : Syntax.name(node.method);
        if (!method.equals("REGRESSION") && !(method.equals("SMOOTHING") && regressors == 0)) {
            throw Syntax.error(
                    node.method,
                    ErrorCode.INVALID_ARGUMENT,
                    "USING takes SMOOTHING, REGRESSION or REGRESSION (column, ...)");
        } else if (regressors > Forecast.MAX_REGRESSORS) {
            throw Syntax.error(
                    node.identifierList(),
                    ErrorCode.LIMIT_EXCEEDED,
                    "REGRESSION may have at most " + Forecast.MAX_REGRESSORS + " columns");
        }
        Double confidence = node.confidence == null
                ? Double.valueOf(USUAL_CONFIDENCE)
                : Doubles.tryParse(node.confidence.getText());
        if (confidence == null || confidence < 0.01 || confidence > 0.9999) {
            throw Syntax.error(node.confidence, ErrorCode.INVALID_ARGUMENT, "CONFIDENCE must be from 0.01 to 0.9999");
        }
        return new Forecast.Settings(
                method.equals("REGRESSION"),
                Syntax.integer(node.horizon, 1, Forecast.MAX_PERIODS, "HORIZON"),
                node.season == null ? 1 : Syntax.integer(node.season, 1, Forecast.MAX_SEASON, "SEASON"),
                node.MULTIPLICATIVE() != null,
                confidence);
    }

    /** The history's own, unless the statement around it turns rewrite off. */
    private Hints hints() {
        ParserRuleContext top = node;
        while (top.getParent() != null && top.getParent().stop.getType() != Token.EOF) {
            top = top.getParent();
        }
        Hints around = Hints.in(top);
        return around.rewrite() == Hints.Rewrite.NEVER ? around : Hints.in(node.query());
    }

    private void add(IdentifierContext written, String form, Predicate<SqlType> suits, String wanted) {
        String name = Syntax.name(written);
        int index = given.names().indexOf(name);
        if (index < 0 || index != given.names().lastIndexOf(name)) {
            throw Syntax.error(
                    written, ErrorCode.INVALID_IDENTIFIER, "The query of FORECAST must have one column called " + name);
        } else if (!suits.test(given.types().get(index))) {
            throw Syntax.error(written, ErrorCode.TYPE_MISMATCH, name + " must be " + wanted);
        }
        items.add(form.formatted(quoted(name)));
        names.add(name);
    }
}
