package dev.granary.sql.bind;

import dev.granary.model.catalog.MiningModel;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Synonym;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.mining.Predictor;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Securable;
import dev.granary.sql.grammar.OracleSqlParser.ScoringContext;
import dev.granary.sql.grammar.OracleSqlParser.SelectItemContext;
import dev.granary.sql.mining.Scoring;
import dev.granary.sql.parse.Syntax;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rex.RexNode;

/** Binds PREDICTION and the other functions that take a mining model. */
final class ScoringBinder {
    private final ExpressionBinder expressions;
    private final Binding binding;
    private final ScoringContext node;
    private final String function;

    ScoringBinder(ExpressionBinder expressions, ScoringContext node) {
        this.expressions = expressions;
        this.binding = expressions.scope().binding();
        this.node = node;
        this.function = node.function.getText().toUpperCase(Locale.ROOT);
    }

    RexNode bind() {
        if (binding.isPolicyText()
                || Set.of("CHECK", "DEFAULT").contains(expressions.clause().name())) {
            throw Syntax.error(
                    node, ErrorCode.MISPLACED_FUNCTION, function + " is not allowed in a check, a default or a policy");
        }
        MiningModel model = Syntax.at(node.qualifiedName().start, this::model);
        Scoring scoring = new Scoring(model, values(model), binding.conversions);
        RexNode argument = node.expression() == null ? null : expressions.bind(node.expression());
        if (node.PREDICTION_PROBABILITY() != null) {
            return scoring.probability(argument);
        } else if (node.FEATURE_VALUE() != null) {
            return scoring.feature(argument);
        } else if (argument != null) {
            throw Syntax.error(
                    node.expression(), ErrorCode.WRONG_ARGUMENT_COUNT, function + " takes only a model before USING");
        }
        return node.PREDICTION() != null ? scoring.prediction() : scoring.cluster();
    }

    private MiningModel model() {
        Snapshot snapshot = binding.environment.snapshot();
        ObjectName written = Syntax.objectName(node.qualifiedName(), binding.schema());
        boolean bare = node.qualifiedName().identifier().size() == 1;
        ObjectName name = Synonym.resolve(snapshot, written, bare);
        if (!binding.clearance.sees(binding.definer(), name)) {
            binding.clearance.checking = name;
            throw MiningModel.absent(written);
        }
        MiningModel model = MiningModel.find(snapshot, name).orElseThrow(() -> MiningModel.absent(written));
        binding.require(Securable.named(snapshot, name).orElseThrow(), ObjectPrivilege.SELECT);
        binding.resolved.add(new ResolvedName(written, bare, ResolvedName.meaningOf(written, bare, snapshot)));
        return model;
    }

    /** A value that is named takes the place of the column that a * would give. */
    private Map<String, RexNode> values(MiningModel model) {
        Map<String, RexNode> values = new HashMap<>();
        for (SelectItemContext item : node.selectItem()) {
            if (item.expression() != null) {
                String name = SelectBinder.nameOf(item.expression(), item.identifier());
                if (model.learned().predictors().stream()
                        .noneMatch(predictor -> predictor.name().equals(name))) {
                    throw Syntax.error(
                            item,
                            ErrorCode.INVALID_IDENTIFIER,
                            "Mining model " + model.name() + " has no attribute " + name);
                } else if (values.put(name, expressions.bind(item.expression())) != null) {
                    throw Syntax.error(item, ErrorCode.DUPLICATE_COLUMN, "Attribute " + name + " is given twice");
                }
            }
        }
        node.selectItem().stream()
                .filter(item -> item.expression() == null)
                .forEach(star -> addColumns(star, model, values));
        return values;
    }

    private void addColumns(SelectItemContext star, MiningModel model, Map<String, RexNode> values) {
        List<String> table = star.qualifiedName() == null
                ? List.of()
                : Syntax.names(star.qualifiedName().identifier());
        int before = values.size();
        for (Predictor predictor : model.learned().used()) {
            values.computeIfAbsent(
                    predictor.name(), name -> expressions.scope().own(Compose.concat(table, List.of(name)), star));
        }
        if (values.size() == before && before < model.learned().used().size()) {
            throw Syntax.error(
                    star,
                    ErrorCode.INVALID_IDENTIFIER,
                    star.getText() + " has no column that is an attribute of " + model.name());
        }
    }
}
