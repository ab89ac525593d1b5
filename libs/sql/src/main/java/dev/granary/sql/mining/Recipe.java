package dev.granary.sql.mining;

import com.google.common.base.Enums;
import com.google.common.base.Joiner;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.mining.Algorithm;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** An algorithm with its settings, defaults among them. */
public record Recipe(Algorithm algorithm, Map<Setting, String> settings) {
    public static Algorithm algorithmNamed(String name) {
        return Enums.getIfPresent(Algorithm.class, name)
                .toJavaUtil()
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.INVALID_MINING_SETTING,
                        "There is no algorithm " + name + "; use one of "
                                + Joiner.on(", ").join(Algorithm.values())));
    }

    public static Setting settingNamed(Algorithm algorithm, String name) {
        Set<Setting> known = EnumSet.of(Setting.CASE_ID, Setting.UNENCRYPTED, Setting.MAX_ROWS);
        known.addAll(Setting.requiredBy(algorithm));
        known.addAll(Setting.defaultsOf(algorithm).keySet());
        return known.stream()
                .filter(setting -> setting.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.INVALID_MINING_SETTING,
                        algorithm + " has no setting " + name + "; it takes "
                                + Joiner.on(", ").join(known)));
    }

    public static Recipe of(Algorithm algorithm, Map<Setting, String> given) {
        for (Setting needed : Setting.requiredBy(algorithm)) {
            if (!given.containsKey(needed)) {
                throw new GranaryException(
                        ErrorCode.INVALID_MINING_SETTING, algorithm + " needs the setting " + needed + " = column");
            }
        }
        Map<Setting, String> settings = Setting.defaultsOf(algorithm);
        settings.putAll(given);
        return new Recipe(algorithm, settings);
    }

    public Optional<String> find(Setting setting) {
        return Optional.ofNullable(settings.get(setting));
    }

    public double number(Setting setting) {
        return Double.parseDouble(find(setting).orElseThrow());
    }

    public int count(Setting setting) {
        return (int) number(setting);
    }

    public long seed() {
        return (long) number(Setting.SEED);
    }

    /** The settings as a model stores them. */
    public Map<String, String> byName() {
        Map<String, String> named = new TreeMap<>();
        settings.forEach((setting, value) -> named.put(setting.name(), value));
        return named;
    }
}
