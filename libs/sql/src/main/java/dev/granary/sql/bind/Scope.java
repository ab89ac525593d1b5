package dev.granary.sql.bind;

import dev.granary.model.error.ErrorCode;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.grammar.OracleSqlParser.FactorContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.parse.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** The columns that an expression can name: those of its FROM clause, and then those of the queries around it. */
final class Scope {
    private final Binding binding;
    private final Relation relation;
    private final Surroundings surroundings;
    private final Map<String, List<Integer>> indexesByName = new HashMap<>();

    private final List<SpecialForm> forms;

    Scope(Binding binding, Relation relation, Surroundings surroundings) {
        this(binding, relation, surroundings, List.of());
    }

    private Scope(Binding binding, Relation relation, Surroundings surroundings, List<SpecialForm> forms) {
        this.forms = forms;
        this.binding = binding;
        this.relation = relation;
        this.surroundings = surroundings;
        for (int i = 0; i < relation.fields().size(); i++) {
            indexesByName
                    .computeIfAbsent(relation.fields().get(i).name(), name -> new ArrayList<>())
                    .add(i);
        }
    }

    Binding binding() {
        return binding;
    }

    RelNode rows() {
        return relation.rel();
    }

    Surroundings surroundings() {
        return surroundings;
    }

    Scope with(SpecialForm form) {
        return new Scope(binding, relation, surroundings, Compose.concat(forms, List.of(form)));
    }

    /** A factor's value before its signs, if one of the scope's forms gives it one. */
    Optional<RexNode> special(FactorContext node, ExpressionBinder binder) {
        for (SpecialForm form : forms) {
            Optional<RexNode> value = form.bind(node, binder);
            if (value.isPresent()) {
                return value;
            }
        }
        SpecialForm.refuse(node);
        return Optional.empty();
    }

    /** A column of the FROM clause itself. */
    RexNode column(IdentifierContext name) {
        RexNode column = own(List.of(Syntax.name(name)), name);
        if (column == null) {
            throw Syntax.error(name, ErrorCode.INVALID_IDENTIFIER, "There is no column " + Syntax.name(name) + " here");
        }
        return column;
    }

    @Nullable
    RexNode resolve(QualifiedNameContext reference) {
        RexNode column = own(Syntax.names(reference.identifier()), reference);
        Correlation correlation = surroundings.correlation();
        return column != null || correlation == null ? column : correlation.resolve(reference);
    }

    @Nullable
    RexNode own(List<String> parts, ParserRuleContext reference) {
        List<String> qualifier = parts.subList(0, parts.size() - 1);
        List<Integer> matches = indexesByName.getOrDefault(parts.get(qualifier.size()), List.of()).stream()
                .filter(index -> relation.fields().get(index).belongsTo(qualifier))
                .toList();
        if (matches.size() > 1) {
            throw Syntax.error(
                    reference, ErrorCode.AMBIGUOUS_COLUMN, "More than one column is called " + String.join(".", parts));
        }
        return matches.isEmpty()
                ? null
                : binding.written(Expressions.column(relation.rel(), matches.get(0)), reference);
    }
}
