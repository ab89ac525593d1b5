package dev.granary.sql.system;

import dev.granary.model.catalog.MiningModel;
import dev.granary.model.mining.Learned;
import dev.granary.model.mining.Predictor;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Securable;
import dev.granary.model.type.SqlType;
import dev.granary.sql.mining.Findings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The views of mining models. What a model learned tells of its rows, so only those who may use it see that. */
final class MiningViews {
    private record Of<T>(MiningModel model, T part) {}

    private record Used(
            String name,
            SqlType type,
            String usage,
            @Nullable Double importance) {}

    private MiningViews() {}

    static List<SystemView<?>> all() {
        return SystemViews.inThreeForms(
                models(), settings(), attributes(), coefficients(), centroids(), rules(), quality());
    }

    private static SystemView<Of<Optional<Learned.RowCounts>>> models() {
        return new SystemView<Of<Optional<Learned.RowCounts>>>(
                        "MINING_MODELS",
                        facts -> facts.relations(MiningModel.class)
                                .map(model -> new Of<>(
                                        model,
                                        Optional.of(model.learned().rows()).filter(rows -> mayUse(facts, model)))))
                .named("OWNER", "MODEL_NAME", row -> row.model.name())
                .text("MINING_FUNCTION", row -> row.model.algorithm().purpose().name())
                .text("ALGORITHM", row -> row.model.algorithm().name())
                .date("CREATION_DATE", row -> Instant.ofEpochMilli(row.model.createdMillis()))
                .number(
                        "SOURCE_ROWS",
                        row -> row.part.map(Learned.RowCounts::usable).orElse(null))
                .number(
                        "TRAINING_ROWS",
                        row -> row.part.map(Learned.RowCounts::trained).orElse(null))
                .number(
                        "HOLDOUT_ROWS",
                        row -> row.part.map(Learned.RowCounts::heldOut).orElse(null))
                .text(
                        "SAMPLED",
                        row -> row.part
                                .map(rows -> rows.isSample() ? "YES" : "NO")
                                .orElse(null));
    }

    private static SystemView<Of<Map.Entry<String, String>>> settings() {
        return details("SETTINGS", model -> model.settings().entrySet())
                .text("SETTING_NAME", row -> row.part.getKey())
                .text("SETTING_VALUE", row -> row.part.getValue());
    }

    private static SystemView<Of<Used>> attributes() {
        return details("ATTRIBUTES", model -> columnsOf(model.learned()))
                .text("ATTRIBUTE_NAME", row -> row.part.name)
                .text("DATA_TYPE", row -> row.part.type.kind().name())
                .text("USAGE", row -> row.part.usage)
                .real("IMPORTANCE", row -> row.part.importance);
    }

    private static SystemView<Of<Findings.Weight>> coefficients() {
        return details("COEFFICIENTS", model -> new Findings(model).coefficients())
                .longText("OUTPUT", row -> row.part.output())
                .text("ATTRIBUTE_NAME", row -> row.part.attribute())
                .longText("ATTRIBUTE_VALUE", row -> row.part.value())
                .real("COEFFICIENT", row -> row.part.amount())
                .real("STD_COEFFICIENT", row -> row.part.standardized());
    }

    private static SystemView<Of<Findings.Weight>> centroids() {
        return details("CENTROIDS", model -> new Findings(model).centroids())
                .number("CLUSTER_ID", row -> Integer.valueOf(Objects.requireNonNull(row.part.output())))
                .text("ATTRIBUTE_NAME", row -> row.part.attribute())
                .longText("ATTRIBUTE_VALUE", row -> row.part.value())
                .real("MEAN", row -> row.part.amount());
    }

    private static SystemView<Of<Findings.Rule>> rules() {
        return details("RULES", model -> new Findings(model).rules())
                .number("RULE_ID", row -> row.part.id())
                .longText("ANTECEDENT", row -> row.part.antecedent())
                .longText("CONSEQUENT", row -> row.part.consequent())
                .real("SUPPORT", row -> row.part.support())
                .real("CONFIDENCE", row -> row.part.confidence())
                .real("LIFT", row -> row.part.lift());
    }

    private static SystemView<Of<Map.Entry<String, Double>>> quality() {
        return details("QUALITY", model -> model.learned().quality().entrySet())
                .text("METRIC", row -> row.part.getKey())
                .real("VALUE", row -> row.part.getValue());
    }

    private static List<Used> columnsOf(Learned learned) {
        List<Used> columns = new ArrayList<>();
        Iterator<Double> importance = learned.knowledge().importance().iterator();
        for (Predictor predictor : learned.predictors()) {
            columns.add(new Used(
                    predictor.name(),
                    predictor.type(),
                    predictor.form().name(),
                    predictor.isUsed() && importance.hasNext() ? importance.next() : null));
        }
        Learned.Target target = learned.target();
        if (target != null) {
            columns.add(new Used(target.name(), target.type(), "TARGET", null));
        }
        return columns;
    }

    private static <T> SystemView<Of<T>> details(String name, Function<MiningModel, Collection<T>> parts) {
        return new SystemView<Of<T>>(
                        "MINING_MODEL_" + name,
                        facts -> facts.relations(MiningModel.class)
                                .filter(model -> mayUse(facts, model))
                                .flatMap(model -> parts.apply(model).stream().map(part -> new Of<>(model, part))))
                .named("OWNER", "MODEL_NAME", row -> row.model.name());
    }

    private static boolean mayUse(Facts facts, MiningModel model) {
        return facts.reader()
                .may(Securable.named(facts.snapshot(), model.name()).orElseThrow(), ObjectPrivilege.SELECT);
    }
}
