t("GOAL", 2, builder, t:audit(critic:correctness, critic:security), editor)
