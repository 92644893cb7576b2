t("GOAL", 3, builder, p:audit(critic:correctness, critic:security), editor)
