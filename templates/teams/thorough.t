t("GOAL", 3, builder, t:audit(critic:correctness, critic:security), editor)
